@tool
extends SubViewport
## The soak's scene in a world of its own, where a copy's rays and stamps cannot meet it.

const Lands := preload("res://tests/support/lands.gd")
const Splines := preload("res://tests/support/splines.gd")
const SIDE := 33
## The floor is on layer 1, and the splines on 2.
const LAND_LAYER := 4

var scene: SplineManager
## The heights as the user made them.
var own_ground: PackedFloat32Array
var network: SplineNetwork:
	get:
		return scene.get_node("Network")
var terrain: SplineTerrain:
	get:
		return scene.get_node("Terrain")
var map: CollisionShape3D:
	get:
		return scene.get_node("Land/Map")
var fill: PipeFill:
	get:
		return scene.get_node("Fill")


## Without a scene, it starts one.
func _init(from: SplineManager = null) -> void:
	own_world_3d = true
	render_target_update_mode = UPDATE_DISABLED
	add_child(Splines.block(Vector3(200, 1, 200), Vector3(0, -3, 0)))
	scene = from if from else _start()
	add_child(scene)
	own_ground = map.shape.map_data


func _start() -> SplineManager:
	var land := Lands.body(SIDE, func(x, z): return 0.3 * Lands.hills(4 * x, 4 * z))
	land.collision_layer = LAND_LAYER
	var parts := {
		Network = SplineNetwork.new(),
		Land = land,
		Terrain = Lands.keeper(land.get_child(0)),
		Fill = PipeFill.new()
	}
	parts.Network.add_child(SplineJunction.new(), true)
	parts.Fill.position.y = -1
	parts.Fill.count = 2
	parts.Fill.enabled = false
	var root := SplineManager.new()
	for part in parts:
		parts[part].name = part
		root.add_child(parts[part])
	return root


func followers() -> Array:
	return scene.find_children("*", "SplineFollower", true, false)


## Saves the scene and opens it again. It is then batched if it was not, and the other way round.
func reload() -> void:
	var next := _packed().instantiate()
	scene.free()
	scene = next
	add_child(scene)
	scene.batched = not scene.batched


## The same nodes on ground that has never been stamped. Packing would drop values that are within
## 0.00001 of their defaults, as a split may leave them.
func fresh_copy() -> SubViewport:
	var copy := scene.duplicate(Node.DUPLICATE_GROUPS)
	var shape := HeightMapShape3D.new()
	shape.map_width = SIDE
	shape.map_depth = SIDE
	shape.map_data = own_ground
	copy.get_node("Land/Map").shape = shape
	return get_script().new(copy)


func _packed() -> PackedScene:
	_own_children(scene)
	var packed := PackedScene.new()
	packed.pack(scene)
	return packed


func _own_children(node: Node) -> void:
	for child in node.get_children():
		child.owner = scene
		_own_children(child)


## All that must not depend on the edits that led here, by what it is of.
func state() -> Dictionary:
	var facts := {ground = terrain.get_shaped_heights(), refusals = terrain.get_warnings()}
	facts.junctions = _surfaces(network.get_junction_meshes())
	var lanes := range(network.get_lane_count())
	facts.lanes = lanes.map(func(lane): return network.get_next_lanes(lane).size())
	facts.lanes.sort()
	for spline in scene.get_splines():
		var meshes := _surfaces(spline.get_chunk_meshes())
		facts[scene.get_path_to(spline)] = [meshes, spline.get_placements(), spline.get_length()]
	for follower in followers():
		# One whose spline was freed stays where it is, but its copy follows its parent.
		var is_lost: bool = follower.get_meta("has_own_spline", false) and not follower.spline
		if follower.speed == 0 and not follower.follow_lanes and not is_lost:
			facts[scene.get_path_to(follower)] = follower.position.snappedf(0.001)
	facts.fill = fill.get_pipes().map(func(pipe): return pipe.get_length())
	return facts


## A node's properties that are not at their defaults.
func describe(key: Variant) -> String:
	if key is StringName and key == &"junctions":
		var roads := network.get_splines().map(func(road): return describe(scene.get_path_to(road)))
		var boxes := network.get_junction_meshes().map(func(mesh): return mesh.get_aabb())
		return "\n".join([boxes, network.get_junctions()] + roads)
	if key is not NodePath:
		return str(state()[key]).left(400)
	var node := scene.get_node(key)
	var facts := [node.position]
	for property in ClassDB.class_get_property_list(node.get_class(), true):
		var value: Variant = node.get(property.name)
		if value != ClassDB.class_get_property_default_value(node.get_class(), property.name):
			facts.append("%s=%s" % [property.name, value])
	if node is MeshInstance3D:
		facts += [node.get_length(), node.get_triangle_count(), node.get_warnings()]
	return str(facts)


func _surfaces(meshes: Array) -> Array:
	var surfaces := []
	for mesh: ArrayMesh in meshes:
		for surface in mesh.get("_surfaces"):
			surfaces += [surface.vertex_data, surface.attribute_data, surface.index_data]
			surfaces.append(surface.get("lods"))
	return surfaces
