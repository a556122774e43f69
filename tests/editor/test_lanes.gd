@tool
extends "res://tests/support/viewport_suite.gd"
## The strip of lanes in the inspector, and lanes in the Layers menu.

const LanePanel := preload("res://addons/splineworks/editor/lanes/panel.gd")
const Layers := preload("res://addons/splineworks/editor/style/layers.gd")
const ROW := [Vector3(-3, 0, 0), Vector3(-1, 0, 0), Vector3(1, 0, 0), Vector3(3, 0, 0)]


func _panel(road: MeshSpline) -> LanePanel:
	EditorInterface.inspect_object(road)
	await frames(3)
	var controls := EditorInterface.get_inspector().find_children("*", "Control", true, false)
	var panel: LanePanel = controls.filter(func(each): return each is LanePanel)[0]
	panel.strip.size = Vector2(400, 72)
	return panel


func _drag(road: MeshSpline, from_lanes: float, to_lanes: float) -> void:
	var strip: Control = (await _panel(road)).strip
	var edges: PackedFloat32Array = strip.lane_edges()
	var events := [
		InputEventMouseButton.new(), InputEventMouseMotion.new(), InputEventMouseButton.new()
	]
	for event in events:
		var lanes := from_lanes if event == events[0] else to_lanes
		var lane := mini(int(lanes), edges.size() - 2)
		event.position = Vector2(lerpf(edges[lane], edges[lane + 1], lanes - lane), 30)
		if event is InputEventMouseButton:
			event.button_index = MOUSE_BUTTON_LEFT
			event.pressed = event == events[0]
		strip._gui_input(event)
	await frames(2)


func _press(button: Button) -> void:
	button.pressed.emit()
	await frames(2)


func _widths(road: MeshSpline) -> Array:
	return road.lanes.map(func(lane): return lane.width)


func _right_edges(road: MeshSpline) -> Array:
	return [1, 3, 5].map(func(at): return road.sample_across(at, 1).z)


func test_lanes_are_added_resized_moved_and_removed_in_the_strip() -> void:
	var road: MeshSpline = await open([Splines.road(ROW)])
	await one_step(_press.bind((await _panel(road)).adopt_button))
	check_eq(
		road.lanes.map(func(lane): return [lane.width, lane.backward]), [[2.0, true], [2.0, false]]
	)
	await _drag(road, 0.5, 0.5)
	await one_step(choose.bind((await _panel(road)).add_button.get_popup(), "Median"))
	check_eq(road.lanes[1].kind, SplineLane.KIND_MEDIAN)
	await _drag(road, 1, 1.5)
	check_near(_widths(road), [3, 2, 2])
	await undo()
	check_near(_widths(road), [2, 2, 2])
	road.point_hidden_lanes = [0, 2, 0, 0]
	await frames(2)
	await one_step(_drag.bind(road, 1.5, 2.5))
	check_eq([road.lanes[2].kind, road.point_hidden_lanes[1]], [SplineLane.KIND_MEDIAN, 4])
	await one_step(_press.bind((await _panel(road)).remove_button))
	check_eq([road.lanes.size(), Array(road.point_hidden_lanes).count(4)], [2, 0])


func test_a_pocket_is_made_from_the_menu_and_stays_put_when_reversed() -> void:
	for source in both_ways(Splines.road, ROW):
		source.width = 1.5
		source.lanes_forward = 2
		source.lanes = source._get_lanes()
		var road: MeshSpline = await open([source])
		await click_points([ROW[1], ROW[2]])
		await push(&"layers")
		plugin().toolbar.layers_menu.hide()
		await one_step(choose.bind(plugin().toolbar.layers_menu.only_here, "Lane 2: Driving"))
		check_near(_right_edges(road), [0.25, 0.75, 0.25])
		await one_step(push.bind(&"reverse"))
		check_near([1, 3, 5].map(func(at): return road.sample_across(at, 0).z), [0.25, 0.75, 0.25])
		check_eq(road.lanes.map(func(lane): return lane.backward), [true, true, false])


func test_a_shared_style_keeps_its_lanes_and_traffic_when_one_spline_adds_a_layer() -> void:
	for preset in ["avenue", "stream"]:
		var road: MeshSpline = add(Splines.road(ROW))
		var shared: SplineStyle = load("res://addons/splineworks/presets/styles/%s.tres" % preset)
		road.style = shared
		var before := [road.sample_width(1), shared.traffic, shared._has_lanes()]
		Layers.add_for(road, SplineGround.new())
		check_eq(road.style.layers[0], shared)
		check_eq([road.sample_width(1), road.style.traffic, road.style._has_lanes()], before)
