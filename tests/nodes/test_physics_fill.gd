@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const ROOM := Vector3(16, 4, 12)
## Of the pipes of seed 5. It must be the same in a game and in the editor, and on any physics.
const FINGERPRINT := 442522499


func test_thirty_pipes_fit_with_no_warning() -> void:
	var fill: PipeFill = add(Splines.fill_in_room(ROOM))
	fill.count = 30
	await fill.generated
	check(fill.get_pipes().any(func(pipe): return pipe.get_parent() is SplinePoint))
	await physics_frames(4)
	var kinds := {}
	for pipe in fill.get_pipes():
		check_mesh(pipe.mesh, false)
		for placement in pipe.get_placements():
			kinds[placement.kind] = true
	check_eq(kinds.size(), 5, str(kinds))
	var is_plain_game: bool = not in_editor and not _physics("run_on_separate_thread")
	for seed in 100 if is_plain_game and _physics("physics_engine") == "DEFAULT" else 3:
		await physics_frames()
		fill.seed = seed
		fill.generate()
		check_eq([fill.get_pipes().size(), fill.get_warnings()], [30, PackedStringArray()])
		for pipe in fill.get_pipes():
			check_eq(pipe.get_warnings(), [], "seed %d" % seed)


func test_it_batches_its_pipes_and_passes_on_their_detail() -> void:
	var fill: PipeFill = add(Splines.fill_in_room(ROOM))
	fill.count = 3
	await fill.generated
	await frames(2)
	check(not fill.find_children("*", "SplineBatch", true, false).is_empty())
	var values := {sides = 5, generate_lods = true, lightmap_uv2 = true, lightmap_texel_size = 0.5}
	for property in values:
		fill.set(property, values[property])
	await fill.generated
	check_eq(fill.get_pipes().size(), 3)
	for pipe in fill.get_pipes():
		check_eq(values.keys().map(pipe.get), values.values())
		check(pipe.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2)


func test_a_seed_gives_the_same_pipes_anywhere_and_more_move_none() -> void:
	var fill := Splines.fill_in_room(ROOM)
	fill.seed = 5
	fill.transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(31.3, 2, -7))
	await add(fill).generated
	var few := _points(fill.get_pipes())
	check_eq(hash(few), FINGERPRINT)
	fill.count = 40
	await fill.generated
	check_eq(_points(fill.get_pipes()).slice(0, 20), few)


func test_a_room_of_triangles_and_a_walkway_are_kept_to() -> void:
	var fill: PipeFill = add(PipeFill.new())
	var walls := CSGBox3D.new()
	walls.size = fill.size
	walls.flip_faces = true
	walls.use_collision = true
	var walkway := Splines.block(Vector3(8, 3, 3), Vector3(0, 0, 1.5))
	var area := Area3D.new()
	area.position = walkway.position
	own(walkway).get_child(0).reparent(area, false)
	var outlet := PipeOutlet.new()
	outlet.position = Vector3(1, -1.5, -1.5)
	outlet.radius = 0.2
	[walls, area, outlet].map(fill.add_child)
	await fill.generated
	var pipes := fill.get_pipes()
	check_eq([pipes.size(), fill.get_warnings()], [20, PackedStringArray()])
	check_near(pipes[0].radius, 0.2)
	check_near(pipes[0].sample(0.5).origin, outlet.position + Vector3.UP * 0.5)
	for pipe in pipes:
		var box: AABB = pipe.global_transform * pipe.mesh.get_aabb()
		check(AABB(Vector3(-4, -1.5, -3), Vector3(8, 3, 3)).grow(0.01).encloses(box), str(box))


func test_a_long_fill_takes_several_frames_and_says_what_it_left_out() -> void:
	var fill: PipeFill = add(Splines.fill_in_room(Vector3(8, 3, 6)))
	fill.count = 2000
	var shares := [0.0]
	while shares[-1] < 1:
		await frames()
		check(fill.get_progress() >= shares[-1])
		shares.append(fill.get_progress())
	check(shares.any(func(share): return share > 0 and share < 1))
	check_warning(fill, "%d of 2000 pipes were left out" % (2000 - fill.get_pipes().size()))


func test_make_editable_gives_pipes_that_are_saved() -> void:
	var root: Node3D = add(Node3D.new())
	var fill := Splines.fill_in_room(ROOM)
	fill.count = 40
	root.add_child(fill)
	fill.owner = root
	await fill.generated
	var before := _points(fill.get_pipes())
	var made := fill.make_editable()
	check_eq([made.get_parent(), fill.enabled, fill.get_pipes()], [root, false, []])
	var again: Node = add(Splines.open(Splines.save(root, "editable")))
	var pipes := again.find_children("*", "PipeSpline")
	pipes.sort_custom(func(a, b): return a.name.naturalnocasecmp_to(b.name) < 0)
	check_eq(_points(pipes), before)
	check(pipes.all(func(pipe): return pipe.gi_mode == pipe.GI_MODE_STATIC), "lightmaps take them")


func test_bad_settings_are_named_and_a_handler_may_free_it() -> void:
	for edit in [
		["size", Vector3(NAN, 1, 1)], ["radii", []], ["radii", [-1]], ["obstacle_mask", 4]
	]:
		var fill: PipeFill = add(Splines.fill_in_room(ROOM))
		fill.set(edit[0], PackedFloat32Array(edit[1]) if edit[1] is Array else edit[1])
		fill.generated.connect(fill.queue_free)
		await fill.generated
		check_warning(fill, edit[0])
		check_eq(fill.get_pipes(), [])
	add(Splines.fill_in_room(ROOM)).count = 2000
	await physics_frames(5)


func _physics(setting: String) -> Variant:
	return ProjectSettings.get_setting("physics/3d/" + setting)


func _points(pipes: Array) -> Array:
	var of := func(pipe: PipeSpline):
		var own_points := range(pipe.get_point_count()).map(pipe.get_point_position)
		return [
			snappedf(pipe.get_length(), 0.01),
			own_points.map(func(at): return Vector3i((at * 64).round()))
		]
	return pipes.map(of)
