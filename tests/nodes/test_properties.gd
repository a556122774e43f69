@tool
extends "res://tests/support/suite.gd"
## The geometry's tests say what a setting does. These say that each property reaches it.

const Lands := preload("res://tests/support/lands.gd")
const Maps := preload("res://tests/support/maps.gd")
const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")


## Sets each value in turn, and each must change what `outcome` gives.
func _check_each(object: Object, values: Dictionary, outcome: Callable) -> void:
	var last: Variant = outcome.call()
	for property in values:
		check(property in object, property)
		object.set(property, values[property])
		var next: Variant = outcome.call()
		check(next != last, "%s.%s does nothing" % [object.get_class(), property])
		last = next


func test_those_of_a_ground_layer() -> void:
	var level: Node3D = add(Lands.level())
	var heights := func():
		level.get_node("Keeper").apply()
		return var_to_bytes(level.get_node("Keeper").get_shaped_heights())
	var ground: SplineGround = level.get_node("Road").style.layers[1]
	var slopes := {cut_slope = 0.3, fill_slope = 0.3, slope_reach = 5, shoulder = 3, depth = 0.4}
	_check_each(ground, slopes, heights)
	_check_each(level.get_node("Road"), {point_conforms = [1, 0, 0, 1]}, heights)
	_check_each(ground, {mode = SplineGround.MODE_TUNNEL, tunnel_height = 3}, heights)


func test_those_of_streets_and_their_junctions() -> void:
	var paint := SplineMarkings.new()
	var kerb := Splines.sweep(Splines.square(0.2))
	kerb.across = 0
	var style := SplineStyle.new()
	style.layers = [SplineRoad.new(), paint, kerb]
	var network: SplineNetwork = add(Towns.crossroads("", {style = style}))
	var marker := Towns.marker(Vector3.ZERO, {})
	network.add_child(marker)
	var shown := func():
		network.rebuild()
		var paving := network.get_junction_meshes()[0].surface_get_material(0)
		return [mesh_bytes(Towns.meshes(network)), paving]
	_check_each(paint, {line_width = 0.3, dash_length = 3, crossings = true}, shown)
	_check_each(marker, {crossings = false}, shown)
	_check_each(kerb, {other_side = true}, shown)
	_check_each(style.layers[0], {junction_material = StandardMaterial3D.new()}, shown)


func test_those_of_a_spline() -> void:
	var road: MeshSpline = add(Splines.road(Lands.WINDING))
	road.curve_type = MeshSpline.CURVE_ROUNDED
	road.collision_enabled = true
	road.lightmap_uv2 = true
	var shown := func():
		road.rebuild()
		var baked: Node = own(road.bake())
		var holder: CollisionShape3D = baked.find_children("*", "CollisionShape3D", true, false)[0]
		return [mesh_bytes(road.mesh), holder.shape.get_faces()]
	var values := {
		point_corner_radii = [0, 15, 15, 0], collision_tolerance = 0.5, lightmap_texel_size = 0.5
	}
	_check_each(road, values, shown)


func test_those_of_textures_and_templates() -> void:
	var uvs := {uv_mode = PipeSpline.UV_FIT_AROUND, uv_swap = true, uv_region = Rect2(0, 0, 1, 0.5)}
	var pipe: PipeSpline = add(Splines.bare_pipe(Splines.ELBOW))
	var model := Splines.template(Splines.box(Vector3(0.2, 0.4, 0.7)))
	var layers := [Splines.sweep(Splines.square(0.2)), Splines.tiles([model])]
	var wall: MeshSpline = add(Splines.styled(layers, Splines.ELBOW))
	var shown := func():
		[pipe, wall].map(func(spline): spline.rebuild())
		return mesh_bytes([pipe.mesh, wall.mesh])
	_check_each(pipe, uvs, shown)
	_check_each(layers[0], uvs, shown)
	_check_each(model, {pivot = Vector3(0.1, 0, 0), roll = 1.0, stretch = false}, shown)
	_check_each(pipe, {profile = layers[0].profile.duplicate()}, shown)
	_check_each(pipe.profile, {smooth_degrees = 100}, shown)


func test_those_of_tiles_above_the_ground() -> void:
	var level: Node3D = add(Lands.level())
	var piers := Splines.tiles([Splines.box(Vector3.ONE)], SplineTiles.MODE_RIGID)
	var bridge: MeshSpline = add(Splines.styled([piers], [Vector3(0, 9, 0), Vector3(9, 9, 0)]))
	bridge.terrain_node = level.get_node("Body/Map")
	var shown := func():
		bridge.rebuild()
		return mesh_bytes(bridge.mesh)
	_check_each(piers, {reach_ground = true}, shown)


func test_those_of_a_fill() -> void:
	var fill: PipeFill = add(Splines.fill_in_room(Vector3(8, 3, 6)))
	await fill.generated
	var shown := func():
		fill.generate()
		return fill.get_pipes().map(
			func(pipe): return [pipe.get_length(), pipe.kit, pipe.collision_enabled]
		)
	var kits: Array[PipeKit] = [PipeKit.new()]
	_check_each(fill, {clearance = 0.2, kits = kits, collision_enabled = true}, shown)


func test_those_of_a_class_of_ways() -> void:
	var tags := [{}, {oneway = "yes"}, {lanes = "4"}, {bridge = "yes"}, {tunnel = "yes"}]
	var nodes := range(10).map(func(index): return Vector2(index & 1, index >> 1) * 60)
	var ways := range(5).map(func(way): return [[2 * way + 1, 2 * way + 2], tags[way]])
	var path := Maps.write(nodes, ways)
	var styled := func(layer: Resource): return own(Splines.styled([layer])).style
	var kind := SplineMapClass.new()
	kind.values = ["residential"]
	kind.style = styled.call(SplineRoad.new())
	kind.has_pavements = true
	var rules := SplineMapRules.new()
	rules.classes = [kind]
	var shown := func():
		var network: SplineNetwork = add(SplineImporter.load_file(path, {rules = rules}))
		network.rebuild()
		return mesh_bytes(Towns.meshes(network))
	var values := {one_way_width = 3, lane_width = 2}
	for property in ["pavement", "bridge_style", "tunnel_style"]:
		values[property] = styled.call(Splines.sweep(Splines.square(0.2)))
	values.has_pavements = false
	_check_each(kind, values, shown)
