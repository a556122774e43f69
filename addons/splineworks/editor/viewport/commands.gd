@tool
extends RefCounted
## Everything on the toolbar, in its order, as a table of shortcuts. Each has the icon
## "tool_<key>.svg".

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
	&"network": [KEY_K, "Put this road and those that it meets under a network, for junctions"],
	&"lanes": [KEY_A, "Show the network's lanes"],
}
