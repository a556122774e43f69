@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func _winding(count: int, first := 0) -> PackedVector3Array:
	return range(first, first + count).map(
		func(i): return Vector3(5 * i, 2 * sin(0.21 * i), 14 * sin(0.17 * i))
	)


func _ring(count: int) -> PackedVector3Array:
	return range(count).map(
		func(i): return Vector3(count, sin(i * 0.4), 0).rotated(Vector3.UP, TAU * i / count)
	)


func _every_layer() -> MeshSpline:
	var deform := SplineDeform.new()
	deform.template = Splines.box(Vector3.ONE)
	var layers := [SplineRoad.new(), Splines.sweep(Splines.square(0.2)), deform]
	layers[0].thickness = 0.3
	for mode in 4:
		layers.append(Splines.tiles([Splines.box(Vector3(0.3, 1, 6))], mode))
	var spline := Splines.styled(layers)
	spline.tolerance = 0.1
	return spline


func _cut(spline: MeshInstance3D, points: PackedVector3Array, length := 40.0) -> MeshInstance3D:
	spline.points = points
	spline.chunk_length = length
	spline.independent_chunks = true
	return add(spline)


## The number of chunks that the edit gave new vertices.
func _refilled(spline: MeshInstance3D, edit: Callable) -> int:
	var before: Array = spline.get_chunk_meshes().map(mesh_bytes)
	edit.call()
	await spline.rebuilt
	await frames()
	var after: Array = spline.get_chunk_meshes().map(mesh_bytes)
	return after.filter(func(bytes): return bytes not in before).size()


func _copies(spline: Node) -> Array:
	var places := []
	for child in Splines.hidden(spline, "GeometryInstance3D"):
		if child is MultiMeshInstance3D:
			places.append(var_to_str(child.multimesh.buffer))
		elif child.mesh is BoxMesh:
			places.append(var_to_str(child.transform))
	places.sort()
	return places


func _check_equals_a_fresh_build(spline: MeshInstance3D) -> void:
	var fresh: MeshInstance3D = own(spline.duplicate())
	fresh.rebuild()
	check_eq(mesh_bytes(spline.get_chunk_meshes()), mesh_bytes(fresh.get_chunk_meshes()))
	check_eq(spline.get_chunk_meshes()[0], spline.mesh)
	check_eq(spline.get_placements(), fresh.get_placements())
	check_eq(spline.get_triangle_count(), fresh.get_triangle_count())
	check_eq(_copies(spline), _copies(fresh))


func test_an_edit_refills_a_few_chunks_and_equals_a_fresh_build() -> void:
	for variant in 4:
		var spline: MeshInstance3D = _every_layer() if variant < 2 else Splines.bare_pipe()
		spline.set("sides", 4)
		spline.closed = variant % 2 == 1
		spline.threaded = variant in [1, 2]
		spline.generate_lods = variant == 3
		_cut(spline, _ring(100) if spline.closed else _winding(100))
		check(spline.get_chunk_meshes().size() > 9)
		var middle: Vector3 = spline.get_point_position(70).lerp(spline.get_point_position(71), 0.5)
		for edit in [
			spline.set_point_position.bind(50, spline.get_point_position(50) + Vector3.UP),
			spline.add_point.bind(middle + Vector3.UP * 0.3, 71),
			spline.remove_point.bind(0),
		]:
			check(await _refilled(spline, edit) in range(1, 5), "%d %s" % [variant, edit])
			_check_equals_a_fresh_build(spline)
		check_mesh(spline.get_chunk_meshes())


func test_an_endless_road_never_shifts_what_is_in_the_middle() -> void:
	var road := MeshSpline.new()
	road.style = load("res://addons/splineworks/presets/styles/guard_rail.tres")
	_cut(road, _winding(120))
	var posts := func():
		var all: Array = road.get_placements().map(func(post): return post.transform)
		return all.filter(func(post): return post.origin.x > 300 and post.origin.x < 480)
	var before: Array = posts.call()
	var kept: ArrayMesh = road.get_chunk_meshes()[-5]
	var bytes := mesh_bytes(kept)
	for step in 40:
		road.add_point(_winding(1, 120 + step)[0])
		road.remove_point(0)
		await frames()
	await frames()
	check(before.size() > 50 and posts.call() == before)
	check(kept in road.get_chunk_meshes() and mesh_bytes(kept) == bytes)
	_check_equals_a_fresh_build(road)


func test_only_the_changed_part_of_the_ground_is_asked_about() -> void:
	var script := GDScript.new()
	script.source_code = """@tool
extends Node
var asked := 0
func get_height(at: Vector3) -> float:
	asked += 1
	return sin(at.x * 0.1)
"""
	script.reload()
	var road := Splines.road([])
	road.style.layers[0].thickness = 0.2
	road.terrain_mode = MeshSpline.TERRAIN_NODE
	road.terrain_node = add(script.new())
	road.terrain_smoothing = 6
	_cut(road, _winding(200))
	await physics_frames(5)
	road.terrain_node.asked = 0
	road.rebuild()
	var whole: int = road.terrain_node.asked
	road.set_point_position(100, road.get_point_position(100) + Vector3.BACK)
	await road.rebuilt
	check(road.terrain_node.asked - whole in range(1, whole >> 2))
	check_mesh(road.get_chunk_meshes())


func test_a_branch_joins_at_any_point_and_follows_it() -> void:
	var host := Splines.with_children(PipeSpline.new(), _winding(12), SplinePoint)
	_cut(host, [], 8)
	var branch: PipeSpline = own(Splines.bare_pipe([Vector3(0, 3, 0)]))
	for point in host.get_children():
		point.add_child(branch)
		await frames(2)
		var junctions: Array = host.get_placements().filter(
			func(each): return each.kind == "junction"
		)
		check_eq(junctions.size(), 1)
		check_near(branch.to_global(branch.sample(0).origin), junctions[0].transform.origin)
		check_near(junctions[0].distance, host.get_point_distance(point.get_index()))
		point.remove_child(branch)


func test_lightmapped_chunks_keep_the_names_that_a_fresh_build_gives() -> void:
	var road := Splines.road([])
	road.lightmap_uv2 = true
	_cut(road, _winding(60))
	for step in 20:
		road.remove_point(0)
		await frames(2)
	var meshes := road.get_chunk_meshes()
	for index in range(1, meshes.size()):
		check_eq(road.get_node("Chunk%d" % index).mesh, meshes[index])


func test_it_says_why_it_is_ignored() -> void:
	var cable := _cut(Splines.bare_pipe(), _winding(9), 0)
	check_warning(cable, "without a chunk_length")
	cable.chunk_length = 5
	cable.rest_length = 60
	check_warning(cable, "rest_length")
