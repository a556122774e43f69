@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const LINE: Array[Vector3] = [Vector3.ZERO, Vector3(0, 0, -40)]


class Hills:
	extends Node
	var height := 0.0

	func _ready() -> void:
		height = 3.0

	func get_height(at: Vector3) -> float:
		return NAN if at.x > 100 else height + sin(at.z * 0.2) + 0.1 * at.x


class LikeTerrain3D:
	extends Node3D
	var data: Object


func test_each_property_of_a_road_reaches_the_mesh() -> void:
	var spline: MeshSpline = add(Splines.road([Vector3.ZERO, Vector3(9, 1, -20), LINE[1]]))
	var road: SplineRoad = spline.style.layers[0]
	var edits := [
		[road, "width_subdivisions", 9],
		[road, "crown", 0.1],
		[road, "texture_length", 7.0],
		[
			road,
			"cross_section",
			PackedVector3Array([Vector3(-0.2, -0.3, 0), Vector3.ZERO, Vector3(1, 0, 1)])
		],
		[road, "bottom_material", StandardMaterial3D.new()],
		[road, "thickness", 0.4],
		[road, "skirt_depth", 1.0],
		[road, "flat_shading", true],
		[spline, "auto_bank", 1.0],
		[spline, "point_widths", PackedFloat32Array([2, -1, 6])],
		[spline, "point_banks", PackedFloat32Array([0, 0.2, 0])],
	]
	for edit in edits:
		var before := mesh_bytes(spline.mesh)
		edit[0].set(edit[1], edit[2])
		spline.rebuild()
		check_mesh(spline.mesh, edit[1] == "thickness")
		check(mesh_bytes(spline.mesh) != before, edit[1])
	check_eq(spline.mesh.surface_get_material(1), road.bottom_material)
	check_eq(spline.get_warnings(), [])
	spline.point_banks = [0.1]
	check_warning(spline, "point_banks has 1 values but points has 3")


func test_points_set_width_and_bank() -> void:
	var spline: MeshSpline = add(Splines.with_children(Splines.road([]), LINE, SplinePoint))
	spline.get_child(1).width = 8
	spline.get_child(1).bank = 0.5
	check_near(spline.sample_width(20), 6.0)
	check_near(spline.sample_across(40, 1), Vector3(4 * cos(0.5), 4 * sin(0.5), -40))
	check_near(spline.sample(40).basis.get_euler().z, 0.5)


func _on(terrain: Node) -> MeshSpline:
	var spline := Splines.road(LINE)
	spline.terrain_mode = MeshSpline.TERRAIN_NODE
	spline.terrain_node = terrain
	return spline


func _check_lies_on(spline: MeshSpline, hills: Hills) -> void:
	check_mesh(spline.mesh, false)
	var worst := 0.0
	for vertex in spline.global_transform * spline.mesh.get_faces():
		worst = maxf(worst, absf(vertex.y - hills.get_height(vertex)))
	check_near(worst, 0.0, 5e-3)


func test_a_terrain_node_that_is_ready_later_is_waited_for() -> void:
	var root := Node3D.new()
	var hills := Hills.new()
	var spline := _on(hills)
	root.add_child(spline)
	root.add_child(hills)
	add(root)
	await physics_frames(3)
	_check_lies_on(spline, hills)
	spline.transform = Transform3D(
		Basis(Vector3.UP, 1).scaled(Vector3(2, 0.5, 2)), Vector3(5, 9, 7)
	)
	await frames(2)
	_check_lies_on(spline, hills)
	spline.position.x = 500
	check_near(spline.sample(10).origin.y, 0.0)
	hills.free()
	check_warning(spline, "terrain_node was freed")
	spline.rebuild()
	check_mesh(spline.mesh, false)


func test_a_terrain_script_that_is_no_tool_is_named_in_the_editor() -> void:
	var script := GDScript.new()
	script.source_code = "extends Node\nfunc get_height(_at): return 3.0"
	script.reload()
	var terrain := Node.new()
	terrain.set_script(script)
	var spline: MeshSpline = add(_on(add(terrain)))
	if in_editor:
		check_warning(spline, "add @tool")
	else:
		check_near(spline.sample(1).origin.y, 3.0, 0.1)


func test_terrain3d_is_asked_through_its_data() -> void:
	var terrain: LikeTerrain3D = add(LikeTerrain3D.new())
	var spline: MeshSpline = add(_on(terrain))
	check_warning(spline, "has no get_height")
	terrain.data = own(Hills.new())
	spline.rebuild()
	_check_lies_on(spline, terrain.data)
	spline.terrain_node = null
	check_warning(spline, "terrain_node is not set")


func test_each_terrain_option_reaches_the_mesh() -> void:
	var spline: MeshSpline = add(_on(add(Hills.new())))
	var changes := {
		terrain_offset = 0.2,
		terrain_spacing = 0.5,
		terrain_level_across = true,
		terrain_bridge_length = 9.0,
		terrain_max_slope = 0.1,
		terrain_smoothing = 5.0,
	}
	for property: String in changes:
		var before := mesh_bytes(spline.mesh)
		spline.set(property, changes[property])
		spline.rebuild()
		check_mesh(spline.mesh, false)
		check(mesh_bytes(spline.mesh) != before, property)
