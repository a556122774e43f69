@tool
extends RefCounted
## The demo's scenes, in the gallery's order. `cargo xtask pictures` makes their thumbnails.

const GALLERY: String = "res://gallery/gallery.tscn"
const ORBIT: String = "Drag to look around, and scroll to zoom."

## By the name of the file in res://scenes: a title, a line about it, and its controls.
const SCENES: Dictionary[String, Array] = {
	"village": ["Village", "All of it in one level", ORBIT + " Space takes the driver's seat."],
	"boiler_room": ["Boiler room", "Branches, valves, brackets and cables", ORBIT],
	"plant_room": ["Plant room", "Filled from one seed", ORBIT + " Space tries another."],
	"corridor":
	["Corridor", "Racks that keep off the walkway", ORBIT + " Space tries another seed."],
	"fittings": ["Fittings", "Generated to fit, in three styles", ORBIT + " Space shows the UVs."],
	"modular_kit":
	["Modular kit", "Your own pieces, ducts and sockets", ORBIT + " Space slides the pump."],
	"growing_pipe": ["Growing pipes", "Made and animated by a script", ORBIT],
	"road":
	[
		"Road",
		"Draped over hills, and ready to drive",
		"Arrow keys take the wheel. Space puts the car back on the road.",
	],
	"station":
	["Station", "Turnouts, a diamond and a train", ORBIT + " Space throws the first turnout."],
	"mountain_pass":
	["Mountain pass", "Roads that shape the ground", ORBIT + " Space shows the ground as it was."],
	"endless_road":
	[
		"Endless road",
		"Laid ahead, and taken up behind",
		"Left and right change lane. Up and down change speed.",
	],
	"factory":
	[
		"Factory",
		"Pipes that you lay, tee and cut",
		"Click to lay, to tee in or to turn a valve. Right-click ends a pipe, or cuts one.",
	],
	"cables": ["Cables", "A hose, a rope, a bundle and a power line", ORBIT],
	"sky_loop": ["Sky loop", "A track that turns upside down", ORBIT],
	"railway": ["Railway", "Ballast, sleepers and rails in one style", ORBIT],
	"rails":
	[
		"Lay a track",
		"Rebuilt under the mouse as you draw",
		"Drag to lay a new track, or drag from its end to extend it.",
	],
	"profiles": ["Profiles", "Six ready-made cross-sections", ORBIT],
	"boardwalk": ["Boardwalk", "Planks picked at random, and bent", ORBIT],
	"fence": ["Fence", "Upright panels that follow the ground", ORBIT],
	"hillside": ["Hillside", "A fence with a gate, and a stone wall", ORBIT],
	"garden": ["Garden", "Corner pieces, areas and a gate", ORBIT],
	"slide": ["Snake", "One straight model, sliding round a loop", ORBIT],
}


static func scene_path(key: String) -> String:
	return "res://scenes/%s.tscn" % key


static func thumbnail_path(key: String) -> String:
	return "res://gallery/thumbnails/%s.jpg" % key
