@tool
extends "inspector_suite.gd"
## Baking splines that belong together, and what may be done with them afterwards.

var host: PipeSpline
var branch: PipeSpline
var feeder: PipeSpline


func _open() -> void:
	var root := Node3D.new()
	var source := Splines.with_children(PipeSpline.new(), BENDS)
	source.name = "Host"
	source.transform = Transform3D(Basis(Vector3.UP, 1), Vector3(1, 2, 3))
	source.get_child(1).add_child(Splines.with_children(PipeSpline.new(), [Vector3.UP * 2]), true)
	source.get_child(1).get_child(0).name = "Branch"
	root.add_child(source)
	await open_scene(root)
	host = scene.get_node("Host")
	branch = host.get_child(1).get_child(0)
	feeder = place(Splines.bare_pipe([Vector3(0, 9, 0)]), "Feeder")
	feeder.end_point = host.get_child(2)
	place(Splines.bare_pipe(BENDS), "Stranger")
	await frames(2)


func _box(instance: MeshInstance3D) -> AABB:
	return instance.global_transform * instance.get_aabb()


func _with_ctrl(code: Key, node: Node) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await frames(2)
	var event := InputEventKey.new()
	event.keycode = code
	event.command_or_control_autoremap = true
	event.pressed = true
	get_tree().root.push_input(event)
	await frames(4)


func test_baking_any_member_bakes_all_outside_the_splines() -> void:
	for member in 3:
		await _open()
		var box := _box(branch)
		await press([host, branch, feeder][member], "Bake")
		check_eq([host.baked, branch.baked, feeder.baked], [true, true, true])
		check(not scene.get_node("Stranger").baked)
		check(_box(scene.get_node("BranchBaked/Chunk0")).is_equal_approx(box))
		check_eq(history().get_history_count(), 1)
		await press(branch, "Go Live")
		check_eq([host.baked, branch.baked, feeder.baked], [false, false, false])


func test_a_bake_inside_a_spline_moves_out_at_the_next() -> void:
	await _open()
	var box := _box(branch)
	await press(host, "Bake")
	var bake := scene.get_node("BranchBaked")
	bake.reparent(host.get_child(1))
	await press(host, "Delete Sources")
	check(host.is_inside_tree())
	await press(host, "Bake")
	check_eq([bake.get_parent(), bake.get_child(0).owner], [scene, scene])
	check(_box(bake.get_child(0)).is_equal_approx(box))
	await undo()
	check_eq(bake.get_parent(), host.get_child(1))
	check(_box(bake.get_child(0)).is_equal_approx(box))


func test_deleting_the_sources_keeps_the_users_nodes() -> void:
	await _open()
	var lamp: Node3D = place(OmniLight3D.new(), "Lamp", branch.get_child(0))
	var where := lamp.global_position
	await press(host, "Bake")
	await press(host, "Delete Sources")
	check_eq(scene.find_children("*", "PipeSpline"), [scene.get_node("Stranger")])
	check_eq([lamp.get_parent().name, lamp.owner], [&"BranchBaked", scene])
	check_near(lamp.global_position, where)
	await save_scene()
	await undo()
	check_eq([lamp.get_parent(), lamp.owner, branch.owner], [branch.get_child(0), scene, scene])
	check_eq(feeder.end_point, host.get_child(2))
	check_near(lamp.global_position, where)


func test_a_duplicate_is_live_and_the_original_stays_baked() -> void:
	await _open()
	await press(host, "Bake")
	await _with_ctrl(KEY_D, host)
	var copy := scene.get_node("Host2")
	check(copy.get_triangle_count() > 0 and copy.get_child(1).get_child(0).get_triangle_count() > 0)
	check(host.baked and branch.baked)
	await _with_ctrl(KEY_C, host)
	await open_scene()
	await _with_ctrl(KEY_V, scene)
	check(scene.get_node("Host").get_triangle_count() > 0)


func test_a_missing_bake_is_told() -> void:
	await _open()
	await press(host, "Bake")
	scene.get_node("HostBaked").free()
	control("bake/panel.gd").refresh()
	check("missing" in control("bake/panel.gd")._status.text)


func test_an_instanced_run_with_a_branch_is_not_baked_in_part() -> void:
	var run := Splines.with_children(PipeSpline.new(), BENDS)
	run.get_child(1).add_child(Splines.bare_pipe([Vector3.UP * 2]), true)
	var path := new_path()
	ResourceSaver.save(Splines.packed(run), path)
	await open_scene()
	var instance := place_instance(path, "Run")
	var chosen: Array[Node3D] = [instance]
	var problem: String = await load(EDITOR + "bake/actions.gd").bake(chosen, progress())
	check('It holds "PipeSpline", which can only be baked in ' + path in problem, problem)
	check_eq([instance.baked, scene.get_child_count()], [false, 1])
