@tool
extends RefCounted
## Edits a level at random, in every way that a user or a script can.

const Dice := preload("dice.gd")
const Level := preload("level.gd")
const MAX_SPLINES := 7
const MAX_POINTS := 7
const MAX_FOLLOWERS := 6
## Splines that lay on each other would never come to rest.
const FIXED := ["collision_layer", "terrain_mask", "support_mask", "obstacle_mask"]
## A new spline starts with some of these. Single edits seldom bring several together.
const FEATURES := {
	lightmap_uv2 = true,
	generate_lods = true,
	collision_enabled = true,
	write_distance = true,
	threaded = true,
	closed = true,
	support_spacing = 1.5,
	connector_spacing = 2.0,
	parallel_count = 2,
	wall_thickness = 0.02,
	auto_bank = 0.3,
	terrain_mode = MeshSpline.TERRAIN_PHYSICS,
}
## What these calls print when they are given something that they cannot do.
const REFUSALS := [
	"split: ",
	"join: ",
	"extend: ",
	"branch: ",
	"cut: ",
	"trace: ",
	"set_switch: ",
	"SplineFollower: ",
	"its spline was freed",
	"too many cells"
]

## The ground was given back, and stays so until it is asked for.
var is_ground_held := false

var _level: Level
var _dice := Dice.new()
var _history := UndoRedo.new()


func _init(level: Level, random_seed: int) -> void:
	_level = level
	_dice.seed = random_seed
	_dice.find_node = _find_node
	_history.max_steps = 20


func finish() -> void:
	_history.free()


func edit() -> void:
	if _splines().size() < 2:
		_add_spline()
		return
	var spline: MeshInstance3D = _dice.pick(_splines())
	var edits := [_edit_resource, _edit_resource, _edit_resource, _add_spline, _undo, _edit_source]
	edits += [_edit_network, _edit_ground, _edit_follower, _edit_follower]
	var of_a_spline := [_set_property, _set_property, _set_property, _move, _move, _add_point]
	of_a_spline += [_edit_point, _rearrange, _edit_in_handler, _call, _thread, _call_a_point, _cut]
	edits += of_a_spline.map(func(method): return method.bind(spline))
	if _dice.chance(0.02):
		edits = [_level.reload, _edit_fill]
	_dice.pick(edits).call()


## Takes off the handlers that have not run, and lets everything update.
func pause() -> void:
	for event in _events():
		for connection in event.get_connections():
			if connection.callable.get_object() == self:
				event.disconnect(connection.callable)
	for spline in _splines():
		spline.auto_update = true
		# A copy cannot refer to a node that was freed.
		if spline is MeshSpline and not spline.terrain_node:
			spline.terrain_node = null
		# It would lie on the stamp of its own junction, and so only settle to within a hair.
		if (
			spline is MeshSpline
			and _level.network.is_ancestor_of(spline)
			and not _shapes_ground(spline)
		):
			spline.terrain_mode = MeshSpline.TERRAIN_OFF
		# Where a cable has swung to depends on all that went before.
		spline.set("simulated", false)
		# What it shows is bent by bones, which a test with no renderer cannot see.
		if spline.animated:
			spline.rebuild()
	_level.network.auto_update = true
	_level.terrain.auto_update = true
	if is_ground_held:
		_level.terrain.apply()
	is_ground_held = false


func _splines() -> Array:
	return _level.scene.get_splines()


func _shapes_ground(road: MeshSpline) -> bool:
	var is_ground := func(layer): return layer is SplineGround and layer.enabled
	return road.style and road.style.enabled and road.style.layers.any(is_ground)


func _events() -> Array:
	var events := [_level.network.rebuilt, _level.terrain.applied]
	for follower in _level.followers():
		events += [follower.point_passed, follower.end_reached]
	return events + _splines().map(func(spline): return spline.rebuilt)


func _find_node(type: String) -> Node:
	match type:
		"Path3D":
			return _level.scene.get_node_or_null("Path3D")
		"PipeSpline,MeshSpline":
			return _dice.pick(_splines())
		"Node" when _dice.chance(0.8):
			return _level.map
		"Node3D" when _dice.chance(0.3):
			return _level.network.get_child(0)
	return _any_point()


func _points(spline: Node) -> Array:
	var is_point := func(child): return child is not MeshInstance3D and child is not SplineFollower
	return spline.get_children().filter(is_point)


func _any_point() -> Node3D:
	return _dice.pick(_points(_dice.pick(_splines()))) if _splines() else null


func _add_spline() -> void:
	if _splines().size() >= MAX_SPLINES:
		return
	var spline: MeshInstance3D = PipeSpline.new() if _dice.chance(0.55) else MeshSpline.new()
	spline.collision_layer = 2
	if _dice.chance(0.4):
		spline.chunk_length = 3
		spline.independent_chunks = true
	spline.set("sides", 5)
	spline.set("corner_steps", 3)
	spline.set("tolerance", 0.1)
	spline.set("style", _dice.resource("SplineStyle"))
	spline.set("terrain_mask", 1 | Level.LAND_LAYER)
	for feature in FEATURES:
		if _dice.chance(0.25):
			spline.set(feature, FEATURES[feature])
	if _dice.chance(0.3):
		spline.set("kit", _dice.resource("PipeKit"))
	for point in 3:
		_add_point(spline)
	var parent := _any_point() if _dice.chance(0.5) else null
	if spline is MeshSpline and _dice.chance(0.6):
		parent = _level.network
		spline.style.traffic = _dice.pick([SplineStyle.TRAFFIC_ROAD, SplineStyle.TRAFFIC_RAIL])
		spline.width = 1
		if _dice.chance(0.3):
			spline.style.layers = [_dice.resource("SplineRoad"), _dice.resource("SplineGround")]
	(parent if parent else _level.scene).add_child(spline, true)


func _edit_network() -> void:
	var network: SplineNetwork = _level.network
	var marker: Node3D = network.get_child(0)
	var edits := [_set_property.bind(network), _set_property.bind(marker), _move.bind(marker)]
	edits += [network.rebuild, network.find_route.bind(_dice.vector(6), _dice.vector(6))]
	_dice.pick(edits + [network.set_switch.bind(_dice.randi() % 2, _dice.randi() % 3)]).call()


func _edit_ground() -> void:
	var terrain := _level.terrain
	match _dice.randi() % 5:
		0:
			terrain.apply()
		1:
			_act(terrain, "auto_update", not terrain.auto_update)
		2:
			_set_property(_dice.resource("SplineGround"))
		3:
			is_ground_held = true
			terrain.restore()
		4:
			_sculpt()


func _sculpt() -> void:
	var heights: PackedFloat32Array = _level.map.shape.map_data
	var cell := _dice.randi() % heights.size()
	heights[cell] = _dice.randf()
	_level.own_ground[cell] = heights[cell]
	_level.map.shape.map_data = heights


func _edit_fill() -> void:
	_set_property(_level.fill)
	_level.fill.count = mini(_level.fill.count, 4)


func _edit_follower() -> void:
	var followers := _level.followers()
	if followers.size() < MAX_FOLLOWERS and _dice.chance(0.3) or followers.is_empty():
		var follower := SplineFollower.new()
		follower.speed = _dice.pick([0, 0, 20, -20])
		follower.follow_lanes = follower.speed != 0
		follower.distance = _dice.randf() * 9
		_dice.pick(_splines() + [_level.network]).add_child(follower, true)
		return
	var follower: SplineFollower = _dice.pick(followers)
	var edits := [follower.travel_to.bind(_dice.vector(6)), follower.wander, follower.queue_free]
	_dice.pick(edits + [_set_property.bind(follower), _set_property.bind(follower)]).call()
	follower.set_meta(
		"has_own_spline", follower.spline or follower.get_meta("has_own_spline", false)
	)


func _cut(spline: Node) -> void:
	var other: Node = _dice.pick(_splines())
	if spline.get_point_count() + other.get_point_count() > 3 * MAX_POINTS:
		spline.queue_free()
	elif spline is PipeSpline and _dice.chance(0.4):
		_plumb(spline)
	elif _dice.chance(0.4) and _splines().size() < MAX_SPLINES:
		spline.split(spline.get_length() * _dice.randf())
	elif _dice.chance(0.5):
		spline.join(other)
	else:
		spline.extend(_dice.vector(6))


func _plumb(pipe: PipeSpline) -> void:
	var distance := pipe.get_length() * _dice.randf()
	match _dice.randi() % 4 if _splines().size() < MAX_SPLINES else 0:
		0:
			pipe.trace(distance)
		1:
			var branch := pipe.branch(distance)
			if branch:
				branch.add_point(_dice.vector(6))
		2:
			pipe.cut(distance, minf(distance + 2, pipe.get_length()))
		3 when pipe.get_child_count() < MAX_POINTS:
			pipe.add_child(PipeFlow.new(), true)


func _add_point(spline: Node) -> void:
	if spline.get_child_count() < MAX_POINTS:
		var point: Node3D = SplinePoint.new() if _dice.chance(0.6) else Node3D.new()
		point.position = _dice.vector(6)
		spline.add_child(point, true)
		spline.move_child(point, _dice.randi() % spline.get_child_count())


func _move(spline: Node3D) -> void:
	var node: Node3D = _dice.pick(_points(spline) + [spline])
	var basis := Basis.from_euler(_dice.vector(2)).scaled(
		_dice.pick([Vector3.ONE, Vector3(-1, 2, 1)])
	)
	_act(node, "transform", Transform3D(_dice.pick([basis, Basis.IDENTITY]), _dice.vector(6)))


func _edit_point(spline: Node) -> void:
	var point: Node3D = _dice.pick(_points(spline))
	if point is SplinePoint:
		_set_property(point)


func _rearrange(spline: Node) -> void:
	var node: Node3D = _dice.pick(_points(spline) + [spline])
	var parent: Node = _any_point() if node == spline else _dice.pick(_splines())
	match _dice.randi() % 5:
		0:
			node.free()
		1:
			node.queue_free()
		2 when (
			node.find_children("*", "", true, false).size() < 20 and _splines().size() < MAX_SPLINES
		):
			node.add_sibling(node.duplicate(), true)
		3 when parent and not node.is_ancestor_of(parent):
			node.reparent(parent, false)
			# A copy would give a made-up name another number.
			node.name = node.get_class()
		_:
			parent = node.get_parent()
			parent.remove_child(node)
			parent.add_child(node, true)


func _edit_in_handler(spline: Node) -> void:
	var event: Signal = spline.rebuilt if _dice.chance(0.5) else _dice.pick(_events())
	if not event.is_connected(_handle):
		event.connect(_handle, CONNECT_ONE_SHOT)


func _handle(_index := 0) -> void:
	var edits := [_set_property, _move, _add_point, _edit_point, _call, _call_a_point, _cut]
	if _splines():
		_dice.pick(edits).call(_dice.pick(_splines()))


func _call(spline: Node) -> void:
	match _dice.randi() % 5:
		0:
			spline.rebuild()
		1:
			spline.clear()
			spline.trim_end = 1.0 - 0.1 * _dice.randf()
		2:
			spline.bake().free()
		_:
			spline.get_closest_distance(spline.sample(_dice.randf() * 20).origin)
			spline.get_warnings()


func _call_a_point(spline: Node) -> void:
	var count: int = spline.get_point_count()
	if spline.source_path or count < 2:
		return
	match _dice.randi() % 3:
		0 when count < MAX_POINTS:
			spline.add_point(_dice.vector(6), _dice.randi() % count)
		1 when count > 2:
			spline.remove_point(_dice.randi() % count)
		_:
			spline.set_point_position(_dice.randi() % count, _dice.vector(6))


func _thread(spline: Node) -> void:
	spline.threaded = not spline.threaded


func _undo() -> void:
	for step in _dice.randi() % 4:
		_history.undo()
	_history.redo()


func _edit_source() -> void:
	_dice.models[0].size = _dice.vector(2).abs() + Vector3.ONE * 0.3
	var paths := _level.scene.get_children().filter(func(child): return child is Path3D)
	if not paths:
		paths = [Path3D.new()]
		paths[0].curve = Curve3D.new()
		_level.scene.add_child(paths[0], true)
	var curve: Curve3D = paths[0].curve
	curve.add_point(_dice.vector(6) + Vector3.ONE * _dice.randf(), _dice.vector(2), _dice.vector(2))
	if curve.point_count > 4:
		curve.remove_point(0)
	paths[0].position = _dice.vector(2)


func _edit_resource() -> void:
	if _dice.resources:
		_set_property(_dice.pick(_dice.resources))


func _set_property(object: Object) -> void:
	var is_free := func(property):
		var is_public: bool = not property.name.begins_with("_") and property.name not in FIXED
		return property.usage & PROPERTY_USAGE_STORAGE and is_public
	var type := object.get_class()
	var property: Dictionary = _dice.pick(
		ClassDB.class_get_property_list(type, true).filter(is_free)
	)
	var value: Variant = _dice.value(object, property)
	if _dice.chance(0.3) and property.type < TYPE_OBJECT:
		value = ClassDB.class_get_property_default_value(type, property.name)
	_act(object, property.name, value)


func _act(object: Object, name: String, value: Variant) -> void:
	if _history.is_committing_action() or value is Node or object.get(name) is Node:
		object.set(name, value)
		return
	_history.create_action(name)
	_history.add_do_property(object, name, value)
	_history.add_undo_property(object, name, object.get(name))
	_history.commit_action()
