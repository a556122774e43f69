@tool
extends "res://tests/support/viewport_suite.gd"
## Starting a spline where the user is looking.

const FAR := Vector3(200, 0, 100)


func _pick(title: String) -> void:
	await push(&"palette")
	var items: ItemList = plugin().toolbar.palette.items
	var item := range(items.item_count).map(items.get_item_text).find(title)
	if check(item >= 0, title):
		pixel(Vector3.ZERO)
		items.item_clicked.emit(item, Vector2.ZERO, MOUSE_BUTTON_LEFT)
	await frames(2)


func test_it_opens_at_its_own_size_the_first_time() -> void:
	await open([])
	var palette: Window = plugin().toolbar.palette.get_script().new()
	plugin().toolbar.add_child(palette)
	palette.open_under(plugin().toolbar)
	await frames(2)
	var wanted: Vector2 = palette.SIZE * EditorInterface.get_editor_scale()
	check_near(palette.items.get_parent().size, wanted, 1)
	palette.hide()
	await frames(2)
	palette.free()


func test_the_first_click_replaces_the_starter_and_sets_the_pivot() -> void:
	await open([])
	await one_step(_pick.bind("Post And Rail"))
	await undo()
	await _pick("Post And Rail")
	var fence: MeshSpline = root.get_child(0)
	check(fence.get_triangle_count() > 0)
	await one_step(click.bind(Vector3(-1, 0, 1)))
	await click(Vector3(3, 0, 1))
	await click(Vector3(3, 0, -2))
	check_near(fence.position, Vector3(-1, 0, 1), 0.01)
	check_points(fence, [Vector3.ZERO, Vector3(4, 0, 0), Vector3(4, 0, -3)])
	check_near(fence.get_length(), 7, 0.02, "square corners")


func test_every_look_starts_sound_and_only_fences_square() -> void:
	await open([])
	await push(&"palette")
	var palette: Window = plugin().toolbar.palette
	var titles := range(palette.items.item_count).map(palette.items.get_item_text)
	palette.hide()
	await frames(2)
	var squares := []
	for title in titles:
		await _pick(title)
		var spline: Node3D = plugin().tools.spline
		check_eq(
			[
				spline.get_warnings(),
				spline.get_triangle_count() + spline.get_placements().size() > 0
			],
			[PackedStringArray(), true],
			title
		)
		if spline is MeshSpline and spline.curve_type == MeshSpline.CURVE_LINEAR:
			squares.append(title)
	check_eq(squares, ["Fence", "Paved Yard", "Post And Rail", "Stone Wall"])


func test_enter_picks_what_was_typed_in_the_same_frame() -> void:
	await open([])
	await push(&"palette")
	var filter: LineEdit = plugin().toolbar.palette.filter
	filter.text = "stone"
	filter.text_submitted.emit(filter.text)
	await frames(2)
	check_eq(root.get_child(0).name, &"StoneWall")


func test_the_projects_own_looks_are_offered_and_shared() -> void:
	ResourceSaver.save(PipeKit.new(), "res://brass_works.tres")
	EditorInterface.get_resource_filesystem().update_file("res://brass_works.tres")
	await open([])
	await _pick("Brass Works")
	check_eq(root.get_child(0).kit.resource_path, "res://brass_works.tres")
	DirAccess.remove_absolute("res://brass_works.tres")
	EditorInterface.get_resource_filesystem().update_file("res://brass_works.tres")


func test_a_pipe_that_starts_on_another_is_its_branch() -> void:
	var main: PipeSpline = await open([Splines.bare_pipe([Vector3(-2, 0, -2), Vector3(4, 0, -2)])])
	await _pick("Pipe")
	await one_step(click.bind(Vector3(0, 0, -2)))
	await select(main.get_child(1).get_child(0))
	await push(&"draw")
	await click(Vector3(0, 0, 1))
	check_near(main.get_child(1).get_child(0).get_length(), 3, 0.02)


func test_a_created_spline_is_in_view() -> void:
	await open([])
	var dock := get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	var pipe := PipeSpline.new()
	root.add_child(pipe)
	pipe.owner = root
	camera.look_at_from_position(FAR + Vector3(0, 5, 5), FAR)
	dock.node_created.emit(pipe)
	check_near(pipe.position, FAR, 0.01)


func test_a_starter_is_kept_once_it_is_edited_or_drawn_on_from() -> void:
	for is_edited in [true, false]:
		await open([])
		await create("PipeSpline")
		var pipe: PipeSpline = root.get_child(0)
		pipe.position = Vector3.ZERO
		if is_edited:
			pipe.get_child(0).position.x = -1
		else:
			await select(pipe.get_child(2))
		await push(&"draw")
		await click(Vector3(4, 0, -2))
		check_eq(pipe.get_point_count(), 4)
