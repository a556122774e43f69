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
		&"right_angles": _command(KEY_L, "Draw at right angles"),
		&"slide": _command(KEY_S, "Slide dragged points along surfaces"),
		&"tangents": _command(KEY_T, "Show tangent handles on straight legs too"),
		&"sharp": _command(KEY_V, "Make the selected points sharp, or smooth again"),
		&"automatic": _command(KEY_U, "Make the selected points' tangents automatic again"),
		&"drop": _command(KEY_G, "Drop the selected points, or all, to the ground"),
		&"settle": _command(KEY_E, "Settle: drop the cable over the scene, and keep it there"),
		&"layers": _command(KEY_H, "Choose the layers between the selected points"),
		&"close": _command(KEY_O, "Join the last point to the first"),
		&"reverse": _command(KEY_Z, "Reverse the direction"),
		&"network":
		_command(KEY_K, "Put this road and those that it meets under a network, for junctions"),
		&"lanes": _command(KEY_A, "Show the network's lanes"),
	}


static func _command(default_key: Key, description: String) -> Shortcuts.Command:
	return Shortcuts.Command.new(default_key, description)
