@tool
extends RefCounted
## Everything on the toolbar, in its order. Each has the icon "tool_<key>.svg", and a shortcut that
## is Shift and a letter until the user changes it.

const NewerEngine := preload("../newer_engine.gd")

const ALL: Dictionary[StringName, Array] = {
	&"palette": [KEY_N, "New Spline: pick a look, then draw"],
	&"select": [KEY_Q, "Select and drag points and handles"],
	&"draw": [KEY_D, "Draw: add points at either end"],
	&"insert": [KEY_I, "Insert points on the path"],
	&"delete": [KEY_X, "Delete points"],
	&"split": [KEY_C, "Split at the selected point, or where you click"],
	&"join": [KEY_J, "Join the two selected splines, or the one that you click"],
	&"route": [KEY_R, "Route: find a way between two clicks"],
	&"branch": [KEY_B, "Branch from the selected point, or where you click"],
	&"right_angles": [KEY_L, "Draw at right angles"],
	&"slide": [KEY_S, "Slide dragged points along surfaces"],
	&"tangents": [KEY_T, "Show tangent handles on straight legs too"],
	&"sharp": [KEY_V, "Make the selected points sharp, or smooth again"],
	&"automatic": [KEY_U, "Make the selected points' tangents automatic again"],
	&"drop": [KEY_G, "Drop the selected points, or all, to the ground"],
	&"layers": [KEY_H, "Choose the layers between the selected points"],
	&"close": [KEY_O, "Join the last point to the first"],
	&"reverse": [KEY_Z, "Reverse the direction"],
}

static var _shortcuts: Dictionary[StringName, Shortcut] = {}


static func shortcut(key: StringName) -> Shortcut:
	if key not in _shortcuts:
		var event := InputEventKey.new()
		event.keycode = ALL[key][0]
		event.shift_pressed = true
		var default := Shortcut.new()
		default.resource_name = key.capitalize()
		default.events = [event]
		_shortcuts[key] = NewerEngine.shortcut("splineworks/" + key, default)
	return _shortcuts[key]


## The one whose shortcut this is, or none.
static func for_event(event: InputEventKey) -> StringName:
	for key in ALL:
		if shortcut(key).matches_event(event):
			return key
	return &""


static func tip(key: StringName) -> String:
	var keys := shortcut(key)
	return ALL[key][1] + (" (%s)" % keys.get_as_text() if keys.has_valid_event() else "")
