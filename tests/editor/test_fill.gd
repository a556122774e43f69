@tool
extends "res://tests/editor/inspector_suite.gd"

var _fill: PipeFill


func _open() -> void:
	var level := Node3D.new()
	_fill = Splines.fill_in_room(Vector3(8, 3, 6))
	_fill.name = "Fill"
	level.add_child(_fill)
	for node in level.find_children("*", "", true, false):
		node.owner = level
	await open_scene(level)
	_fill = scene.get_node("Fill")
	await _lengths()


## Those of its pipes, once they are all there.
func _lengths() -> Array:
	await physics_frames()
	while _fill.get_progress() < 1:
		await physics_frames()
	return _fill.get_pipes().map(func(pipe): return pipe.get_length())


func test_another_seed_can_be_undone_and_nothing_generated_is_saved() -> void:
	await _open()
	var first := await _lengths()
	await press(_fill, "Another Seed")
	check(await _lengths() != first)
	await undo()
	check_eq(await _lengths(), first)
	check_eq(own(Splines.open(Splines.save(scene, "fill"))).find_children("*", "PipeSpline"), [])


func test_make_editable_is_one_step() -> void:
	await _open()
	var first := await _lengths()
	await press(_fill, "Make Editable")
	for again in 2:
		var pipes := scene.find_children("*", "PipeSpline")
		check_eq([pipes.size(), await _lengths()], [first.size(), []])
		check(pipes.all(func(pipe): return pipe.owner == scene and pipe.get_length() in first))
		await undo()
		check_eq([scene.get_child_count(), await _lengths()], [1, first])
		await redo()


func test_the_pipes_follow_keep_outs_outlets_and_the_box() -> void:
	await _open()
	await press(_fill, "Add Outlet")
	_fill.get_child(-1).radius = 0.03
	await _lengths()
	check_near(_fill.get_pipes()[0].sample(0).origin, Vector3.ZERO)
	await press(_fill, "Add Keep-Out")
	await _lengths()
	check_warning(_fill, "PipeOutlet has no pipe")
	await undo()
	await _lengths()
	check_eq(_fill.get_warnings(), [])
	_fill.size = Vector3.ONE
	await press(_fill, "Fit to Room")
	check_near(_fill.size, Vector3(8, 3, 6), 0.01)


func test_fit_to_room_looks_past_columns_and_beams() -> void:
	var level := Splines.fill_in_room(Vector3(10, 3.2, 7))
	level.enabled = false
	for x in [-2, 2]:
		level.add_child(Splines.block(Vector3(0.5, 3.2, 0.5), Vector3(x, 0, 0)))
	level.add_child(Splines.block(Vector3(10, 0.4, 0.4), Vector3(0, 1.4, 0)))
	await open_scene(level)
	var fill: PipeFill = place(PipeFill.new(), "Fill")
	fill.enabled = false
	await physics_frames(2)
	await press(fill, "Fit to Room")
	check_near(fill.size, Vector3(10, 3.2, 7), 0.01)
	check_near(fill.position, Vector3.ZERO, 0.01)
