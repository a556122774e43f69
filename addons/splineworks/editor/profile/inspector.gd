@tool
extends EditorInspectorPlugin
## Puts a drawing of a SplineProfile above its properties.

const Canvas := preload("canvas.gd")
const Widgets := preload("../widgets.gd")
const HELP := """Drag a point to move it. Right-click it to remove it.
Click an edge, or double-click anywhere, to add a point.
Ctrl+wheel zooms, and the middle button pans."""

var _snap := true


func _can_handle(object: Object) -> bool:
	return object is SplineProfile


func _parse_begin(object: Object) -> void:
	var canvas := Canvas.new(object)
	canvas.snap = _snap
	var snap := Widgets.button("Snap", "SnapGrid", "Snap to the grid. Hold Ctrl for the opposite.")
	snap.toggle_mode = true
	snap.button_pressed = _snap
	snap.toggled.connect(_set_snap.bind(canvas))
	var hole := Widgets.button("Hole", "Add", "Add a hole to a closed profile.")
	hole.pressed.connect(canvas.add_hole)
	var fit := Widgets.button("Fit", "CenterView", "Show the whole profile.\n\n" + HELP)
	fit.pressed.connect(canvas.fit)
	var panel := VBoxContainer.new()
	panel.add_child(canvas)
	panel.add_child(Widgets.row([snap, hole, fit]))
	panel.add_child(Widgets.note("Click an edge to add a point. Right-click removes one."))
	add_custom_control(panel)


func _set_snap(enabled: bool, canvas: Canvas) -> void:
	_snap = enabled
	canvas.snap = enabled
