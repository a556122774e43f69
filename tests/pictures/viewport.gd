@tool
extends "res://tests/support/viewport_suite.gd"
## Stages the manual's pictures of the 3D viewport's tools, for `cargo xtask pictures`.

const Studio := preload("studio.gd")
const Towns := preload("res://tests/support/towns.gd")
const Handles := preload("res://addons/splineworks/editor/viewport/handles.gd")

var _eye := Vector3(1.3, 2.6, 3.7)
var _target := Vector3(0, 0.6, 0)


func test_editor_palette() -> void:
	await _stage([], ".")
	await push(&"palette")
	var items: ItemList = plugin().toolbar.palette.items
	while items.get_item_icon(items.item_count - 1) is not ImageTexture:
		await frames(1)
	check_eq(await Studio.shoot(), OK)


func test_editor_kit() -> void:
	var riser := [Vector3(-2, 0.3, 1), Vector3(-2, 0.3, -1), Vector3(-2, 1.6, -1)]
	var pipe := Studio.pipe(
		riser + [Vector3(0.2, 1.6, -1), Vector3(1.5, 0.3, -1), Vector3(2.6, 0.3, -1)]
	)
	pipe.kit = load("res://common/pipe_kit/pipe_kit.tres")
	pipe.radius = 0.15
	pipe = await _stage([pipe], "Pipe")
	EditorInterface.edit_resource(pipe.kit)
	check_eq(await Studio.shoot(), OK)


func test_editor_layers() -> void:
	_eye = Vector3(-4, 8, 13)
	var bend := [Vector3(-18, 0.2, 6), Vector3(-8, 0.2, 5), Vector3(1, 0.2, 1)]
	var road := Studio.styled("road", bend + [Vector3(5, 0.2, -8), Vector3(3, 0.2, -20)])
	road.style = road.style.duplicate()
	road = await _stage([road], "Road")
	await click_points([bend[1], bend[2], Vector3(5, 0.2, -8)])
	await push(&"layers")
	await choose(plugin().toolbar.layers_menu, "Guard Rail")
	await select(road)
	EditorInterface.edit_node(road)
	check_eq(await Studio.shoot(), OK)


func test_editor_network() -> void:
	_eye = Vector3(6, 44, 44)
	var courses := [
		[Vector3(-60, 0.2, 8), Vector3(0, 0.2, 0), Vector3(60, 0.2, 4)],
		[Vector3(-22, 0.2, 50), Vector3(-16, 0.2, -50)],
		[Vector3(40, 0.2, -45), Vector3(24, 0.2, -20), Vector3(20, 0.2, 0)],
	]
	var network := Towns.network(courses.map(func(points): return Towns.road(points, 7, "street")))
	network.name = "Roads"
	network.add_child(Towns.marker(Vector3(-19, 0, 2), {name = "Junction", roundabout_radius = 12}))
	await _stage([network], "Roads/Junction")
	check_eq(await Studio.shoot(), OK)


func test_editor_lanes() -> void:
	_eye = Vector3(-62, 26, 22)
	_target = Vector3(-22, 0, 0)
	var stops := [-130, -45, 0, 45, 130].map(func(x): return Vector3(x, 0.2, 0))
	var avenue := Towns.road(stops, 20, "avenue")
	var lanes: Array[SplineLane] = []
	lanes.assign(avenue.style.lanes.map(func(lane): return lane.duplicate()))
	lanes.insert(4, lanes[3].duplicate())
	lanes.insert(5, SplineLane.new())
	lanes[3].width = 1.2
	lanes[4].width = lanes[5].width
	lanes[5].turns = SplineLane.TURN_LEFT
	avenue.lanes = lanes
	avenue.point_hidden_lanes = [1 << 5, 1 << 4, 1 << 5, 1 << 5, 1 << 5]
	avenue.name = "Avenue"
	var street := Towns.road([Vector3(0, 0.2, -60), Vector3(0, 0.2, 60)], 7, "street")
	street.name = "Street"
	var network := Towns.network([avenue, street])
	network.name = "Roads"
	var lights := {name = "Lights", markings = SplineJunction.MARKINGS_LIGHTS}
	network.add_child(Towns.marker(Vector3(0, 0.2, 0), lights))
	await _stage([network], "Roads/Avenue")
	check_eq(await Studio.shoot(), OK)


func test_editor_drawing() -> void:
	var wall := Studio.block(
		"Wall", Vector3(6, 2.4, 0.3), Vector3(-0.3, 1.2, -1.65), Color("6f7782")
	)
	var corners := [Vector3(-2.2, 0, -1.2), Vector3(-2.2, 1.8, -1.2), Vector3(1.6, 1.8, -1.2)]
	var pipe := Studio.pipe(corners + [Vector3(1.6, 0.2, -1.2), Vector3(1.6, 0.2, 1.2)])
	await _stage([pipe, wall], "Pipe")
	await push(&"right_angles")
	await push(&"draw")
	_hover(pixel(Vector3(-1, 0.2, 1.2)))
	check_eq(await Studio.shoot(), OK)


func test_editor_branch() -> void:
	var crate := Studio.block("Crate", Vector3(1.2, 1.2, 1.4), Vector3(0, 0.6, 0), Color("6f7782"))
	var pipe: PipeSpline = await _stage([Studio.pipe([]), crate], "Pipe")
	pipe.corner_radius = 0.25
	_eye = Vector3(-1.8, 2.6, 3.6)
	await push(&"route")
	await click(Vector3(-2.2, 0, 0.4))
	await click(Vector3(2.2, 0, 0.4))
	if not check(pipe.get_child_count() > 3, "no route"):
		return
	var middle := pipe.sample(pipe.get_length() / 2.0).origin
	await push(&"insert")
	await click(middle)
	await push(&"select")
	await click(middle)
	await push(&"branch")
	check_eq(pipe.find_children("*", "PipeSpline").size(), 1, "branches")
	await click(Vector3(0, 0, 1.6))
	_hover(pixel(Vector3(1.2, 0, 1.6)))
	check_eq(await Studio.shoot(), OK)


func test_editor_handles() -> void:
	_eye = Vector3(0, 7.5, 7.5)
	_target = Vector3(0.5, 1, -0.5)
	var bend := [Vector3(-18, 0.2, 6), Vector3(-8, 0.8, 5), Vector3(1, 1.4, 1)]
	var road := Studio.styled("road", bend + [Vector3(5, 0.8, -8), Vector3(3, 0.2, -20)])
	road.get_child(2).bank = 0.25
	road.get_child(2).width = 6.0
	var point := await _stage([road], "Road/Point3")
	check_eq(point.get_parent().get_warnings(), [])
	_hover(Handles.of(point.get_parent(), 2)[0].on_screen(camera))
	check_eq(await Studio.shoot(), OK)


func pixel(position: Vector3) -> Vector2:
	Studio.look(_eye, _target)
	return camera.unproject_position(position)


func _stage(nodes: Array, selected: NodePath) -> Node3D:
	root = await Studio.open(nodes + [Studio.yard()])
	await select(root.get_node(selected))
	EditorInterface.edit_node(root.get_node(selected))
	await Studio.settle()
	Studio.look(_eye, _target)
	return root.get_node(selected)


func _hover(at: Vector2) -> void:
	var event := InputEventMouseMotion.new()
	event.position = at
	send(event)
