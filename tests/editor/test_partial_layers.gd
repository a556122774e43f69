@tool
extends "res://tests/support/viewport_suite.gd"
## Layers that cover only part of a spline.

const ROW := [Vector3(-3, 0, 0), Vector3(-1, 0, 0), Vector3(1, 0, 0), Vector3(3, 0, 0)]


func _tick(text: String) -> void:
	await push(&"layers")
	await choose(plugin().toolbar.layers_menu, text)


## The least and greatest x of all that stands above a road.
func _raised(road: MeshSpline) -> Vector2:
	var xs := (
		Array(road.mesh.get_faces()).filter(func(at): return at.y > 0.4).map(func(at): return at.x)
	)
	return Vector2(xs.min(), xs.max())


func _corners(spline: MeshSpline) -> Array:
	var corners := {}
	for corner in spline.mesh.get_faces():
		corners[Vector3i((corner * 100 + Vector3.ONE * 0.137).floor())] = true
	corners.sort()
	return corners.keys()


func test_a_guard_rail_stays_on_its_bend_as_the_road_grows() -> void:
	for source in both_ways(Splines.road, ROW):
		var road: MeshSpline = await open(
			[source, Splines.road(ROW.map(func(at): return at * 9 + Vector3.FORWARD * 50))]
		)
		var shared := road.style
		root.get_child(1).style = shared
		await click_points([ROW[1], ROW[2]])
		await one_step(_tick.bind("Guard Rail"))
		check_near(_raised(road), Vector2(-1, 1), 0.05)
		check_eq([road.style.layers[0], shared.layers.size()], [shared, 1])
		await push(&"draw")
		for place in [Vector3(4, 0, 0), Vector3(5, 0, 0), ROW[0], Vector3(-4, 0, 0)]:
			await click(place)
		await push(&"delete")
		for place in [Vector3(5, 0, 0), Vector3(4, 0, 0), ROW[3], ROW[2]]:
			await click(place)
		await undo()
		await push(&"draw")
		await click(Vector3(4, 0, 0))
		await push(&"reverse")
		check_eq(road.get_point_count(), 5)
		check_near(_raised(road), Vector2(-1, 1), 0.05)


func test_unticking_the_rails_makes_a_gate() -> void:
	for source in both_ways(Splines.road, ROW):
		source.style = load("res://addons/splineworks/presets/styles/post_and_rail.tres")
		var fence: MeshSpline = await open([source])
		await click(ROW[1])
		await one_step(_tick.bind("Rails"))
		var gates := fence.get_placements().filter(func(tile): return tile.template == -3)
		check_eq(gates.map(func(gate): return roundi(gate.distance)), [3])
		await push(&"layers")
		check(not plugin().toolbar.layers_menu.is_item_checked(1))
		plugin().toolbar.layers_menu.hide()
		await one_step(choose.bind(plugin().toolbar.layers_menu.only_here, "Rails"))
		gates = fence.get_placements().filter(func(tile): return tile.template == -3)
		check_eq(gates.map(func(gate): return roundi(gate.distance)), [1, 5])


func test_reversing_leaves_a_partial_layer_where_it_is() -> void:
	var sweep := SplineSweep.new()
	sweep.profile = SplineProfile.new()
	sweep.profile.polygon = [Vector2.ZERO, Vector2(0.5, 0), Vector2(0, 1)]
	var wedge := PrismMesh.new()
	wedge.left_to_right = 0.1
	var strip := SplineRoad.new()
	strip.cross_section = [Vector3.ZERO, Vector3(0.3, 0.5, 0.3), Vector3(1, 0, 1)]
	var deform := SplineDeform.new()
	deform.template = wedge
	deform.slide = 0.1
	for layer: Resource in [sweep, Splines.tiles([wedge]), strip, deform]:
		layer.to_ratio = 0.5
		layer.across = 0.25
		layer.offset = Vector2(0.3, 0.1)
		var inner := SplineStyle.new()
		inner.layers = [layer]
		var first := Splines.styled([inner], ROW)
		var twin := Splines.styled([], ROW)
		twin.style = first.style
		var spline: MeshSpline = await open([first, twin])
		var before := _corners(spline)
		await one_step(push.bind(&"reverse"))
		check_eq(_corners(spline), before, layer.get_class())
		check_eq(_corners(root.get_child(1)), before, "a spline that shares the style")
