@tool
extends "res://tests/support/suite.gd"
## Apart from the rest, because it does not compile in an engine without navigation.

const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")


func test_a_navigation_mesh_bakes_over_a_chunked_road() -> void:
	var root: Node3D = add(Node3D.new())
	var road := Splines.road([Vector3.ZERO, Vector3(5, 1, -15), Vector3(0, 0, -30)])
	road.chunk_length = 8
	road.collision_enabled = true
	root.add_child(road)
	var navigation := NavigationMesh.new()
	navigation.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	var source := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(navigation, source, root)
	NavigationServer3D.bake_from_source_geometry_data(navigation, source)
	var depths := Array(navigation.get_vertices()).map(func(vertex): return vertex.z)
	check(depths.max() > -2 and depths.min() < -28)


func test_a_navigation_mesh_runs_through_a_junction() -> void:
	var network: SplineNetwork = add(Towns.crossroads("", {collision_enabled = true}))
	for parsed in [
		NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS,
		NavigationMesh.PARSED_GEOMETRY_MESH_INSTANCES
	]:
		var navigation := NavigationMesh.new()
		navigation.geometry_parsed_geometry_type = parsed
		var source := NavigationMeshSourceGeometryData3D.new()
		if parsed == NavigationMesh.PARSED_GEOMETRY_MESH_INSTANCES and not in_editor:
			expect_error("had to parse RenderingServer meshes at runtime")
		NavigationServer3D.parse_source_geometry_data(navigation, source, network)
		NavigationServer3D.bake_from_source_geometry_data(navigation, source)
		check(Array(navigation.get_vertices()).any(func(vertex): return vertex.length() < 8))


func test_navigation_sees_a_batched_spline_once() -> void:
	var manager: SplineManager = add(SplineManager.new())
	manager.batched = true
	var road := Splines.road([Vector3.ZERO, Vector3(5, 1, -15), Vector3(0, 0, -30)])
	road.chunk_length = 8
	manager.add_child(road)
	await frames(2)
	allow_error("had to parse RenderingServer meshes")
	for root in [road, manager]:
		var source := NavigationMeshSourceGeometryData3D.new()
		NavigationServer3D.parse_source_geometry_data(NavigationMesh.new(), source, root)
		check_eq(source.get_indices().size(), 3 * road.get_triangle_count())
