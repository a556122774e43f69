@tool
extends RefCounted
## The toolbar's commands in order, with their shortcuts. Each has the icon "tool_<name>.svg".

const Shortcuts := preload("../shortcuts.gd")


static func all() -> Dictionary[StringName, Shortcuts.Command]:
	return {
		&"palette": _command(KEY_N, "New Spline: pick a look, then draw"),
		&"select": _command(KEY_Q, "Select and drag points and handles"),
		&"draw": _command(KEY_D, "Draw: add points at either end"),
		&"insert": _command(KEY_I, "Insert points on the path"),
		&"delete": _command(KEY_X, "Delete points"),
		&"split": _command(KEY_C, "Split at the selected point, or where you click"),
		&"join": _command(KEY_J, "Join the two selected splines, or the one that you click"),
		&"route": _command(KEY_R, "Route: find a way between two clicks"),
		&"branch": _command(KEY_B, "Branch from the selected point, or where you click"),
		&"right_angles": _command(KEY_L, "Right angles: keep the pipe square"),
		&"slide": _command(KEY_S, "Slide dragged points along surfaces"),
		&"tangents": _command(KEY_T, "Tangents: show their handles on straight legs too"),
		&"sharp": _command(KEY_V, "Sharp: make the selected points corners, or smooth"),
		&"automatic": _command(KEY_U, "Automatic: reset the selected points' tangents"),
		&"drop": _command(KEY_G, "Drop the selected points, or all, to the ground"),
		&"settle": _command(KEY_E, "Settle: drop the cable over the scene, and keep it there"),
		&"layers": _command(KEY_H, "Layers: choose those between the selected points"),
		&"close": _command(KEY_O, "Close: join the last point to the first"),
		&"reverse": _command(KEY_Z, "Reverse the direction"),
		&"network":
		_command(KEY_K, "Network: give this road junctions with the roads that it meets"),
		&"lanes": _command(KEY_A, "Lanes: show those of the network"),
	}


static func _command(default_key: Key, description: String) -> Shortcuts.Command:
	return Shortcuts.Command.new(default_key, description)
