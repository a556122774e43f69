@tool
extends RefCounted
## Edits a scene of splines at random, in every way that a user or a script can.

const Splines := preload("res://tests/support/splines.gd")
const LAYERS := [
	"SplineSweep", "SplineRoad", "SplineTiles", "SplineDeform", "SplineMarkings", "SplineGround"
]
const MAX_SPLINES := 7
const MAX_POINTS := 7
## Rays must see only the fixed ground, or a fresh copy of the scene would meet the original.
const FIXED := ["collision_layer", "terrain_mask", "support_mask"]
## Nothing is within 0.00001 of a default, because a scene would not save it.
const ABSURD := [0.0, -1.0, 2e-5, 1e9, NAN, INF]

var scene: Node3D

var _random := RandomNumberGenerator.new()
var _history := UndoRedo.new()
var _resources: Array[Resource] = []
var _models: Array[Resource] = []


func _init(parent: Node, random_seed: int) -> void:
	_random.seed = random_seed
	_history.max_steps = 20
	var lamp := OmniLight3D.new()
	lamp.add_child(Splines.instance_of(Splines.box(Vector3(0.3, 0.3, 1))))
	_models = [Splines.box(Vector3(1, 0.2, 2)), PrismMesh.new(), Splines.packed(lamp), Curve.new()]
	scene = SplineManager.new()
	scene.add_child(SplineNetwork.new(), true)
	scene.get_child(0).add_child(SplineJunction.new(), true)
	parent.add_child(scene)


func finish() -> void:
	_history.free()
	scene.free()


func splines() -> Array:
	return scene.get_splines()


func edit() -> void:
	var all := splines()
	if all.size() < 2:
		_add_spline()
		return
	var spline: MeshInstance3D = _pick(all)
	var edits := [
		_set_property.bind(spline), _set_property.bind(spline), _set_property.bind(spline)
	]
	edits += [_edit_resource, _edit_resource, _edit_resource, _add_spline, _undo, _edit_source]
	for method in [
		_move, _move, _add_point, _edit_point, _rearrange, _edit_in_handler, _call, _thread
	]:
		edits.append(method.bind(spline))
	edits += [_call_a_point.bind(spline), _edit_network]
	if _random.randf() < 0.1:
		edits = [_reload]
	_pick(edits).call()


## The scene as it would be saved and opened again.
func copy() -> Node3D:
	_own_children(scene)
	var packed := PackedScene.new()
	packed.pack(scene)
	return packed.instantiate()


func _own_children(node: Node) -> void:
	for child in node.get_children():
		child.owner = scene
		_own_children(child)


func _pick(choices: Array) -> Variant:
	return choices[_random.randi() % choices.size()] if choices else null


func _choice(count: int) -> int:
	return _random.randi() % maxi(count, 3)


func _up_to(limit: float) -> float:
	return _random.randf() * minf(limit, 5)


func _vector(reach: float) -> Vector3:
	var axes := range(3).map(func(_axis): return snappedf(_random.randf_range(-reach, reach), 0.5))
	return Vector3(axes[0], axes[1] * 0.5, axes[2])


func _points(spline: Node) -> Array:
	return spline.get_children().filter(func(child): return child is not MeshInstance3D)


func _any_point() -> Node3D:
	return _pick(_points(_pick(splines()))) if splines() else null


func _add_spline() -> void:
	if splines().size() >= MAX_SPLINES:
		return
	var spline: MeshInstance3D = PipeSpline.new() if _random.randf() < 0.55 else MeshSpline.new()
	spline.collision_layer = 2
	if _random.randf() < 0.4:
		spline.chunk_length = 3
		spline.independent_chunks = true
	spline.set("sides", 5)
	spline.set("corner_steps", 3)
	spline.set("tolerance", 0.1)
	spline.set("style", _resource("SplineStyle"))
	for point in 3:
		_add_point(spline)
	var parent := _any_point() if _random.randf() < 0.5 else null
	if spline is MeshSpline and _random.randf() < 0.6:
		parent = scene.get_child(0)
		spline.style.traffic = _pick([SplineStyle.TRAFFIC_ROAD, SplineStyle.TRAFFIC_RAIL])
		spline.width = 1
	(parent if parent else scene).add_child(spline, true)


func _edit_network() -> void:
	var network: SplineNetwork = scene.get_child(0)
	var marker: Node3D = network.get_child(0)
	var edits := [_set_property.bind(network), _set_property.bind(marker), _move.bind(marker)]
	_pick(edits + [network.rebuild, network.find_route.bind(_vector(6), _vector(6))]).call()


func _add_point(spline: Node) -> void:
	if spline.get_child_count() < MAX_POINTS:
		var point: Node3D = SplinePoint.new() if _random.randf() < 0.6 else Node3D.new()
		point.position = _vector(6)
		spline.add_child(point, true)
		spline.move_child(point, _random.randi() % spline.get_child_count())


func _move(spline: Node3D) -> void:
	var node: Node3D = _pick(_points(spline) + [spline])
	var basis := Basis.from_euler(_vector(2)).scaled(_pick([Vector3.ONE, Vector3(-1, 2, 1)]))
	_act(node, "transform", Transform3D(_pick([basis, Basis.IDENTITY]), _vector(6)))


func _edit_point(spline: Node) -> void:
	var point: Node3D = _pick(_points(spline))
	if point is SplinePoint:
		_set_property(point)


func _rearrange(spline: Node) -> void:
	var node: Node3D = _pick(_points(spline) + [spline])
	var parent: Node = _any_point() if node == spline else _pick(splines())
	match _random.randi() % 5:
		0:
			node.free()
		1:
			node.queue_free()
		2 when (
			node.find_children("*", "", true, false).size() < 20 and splines().size() < MAX_SPLINES
		):
			node.add_sibling(node.duplicate(), true)
		3 when parent and not node.is_ancestor_of(parent):
			node.reparent(parent, false)
		_:
			parent = node.get_parent()
			parent.remove_child(node)
			parent.add_child(node, true)


func _edit_in_handler(spline: Node) -> void:
	var edits := [_set_property, _move, _add_point, _edit_point, _call, _call_a_point]
	var handler: Callable = _pick(edits).bind(spline)
	if not spline.rebuilt.is_connected(handler):
		spline.rebuilt.connect(handler, CONNECT_ONE_SHOT)


func _call(spline: Node) -> void:
	match _random.randi() % 5:
		0:
			spline.rebuild()
		1:
			spline.clear()
			spline.trim_end = 1.0 - 0.1 * _random.randf()
		2:
			spline.bake().free()
		_:
			spline.get_closest_distance(spline.sample(_random.randf() * 20).origin)
			spline.get_warnings()


func _call_a_point(spline: Node) -> void:
	var count: int = spline.get_point_count()
	if spline.source_path or count < 2:
		return
	match _random.randi() % 3:
		0 when count < MAX_POINTS:
			spline.add_point(_vector(6), _random.randi() % count)
		1 when count > 2:
			spline.remove_point(_random.randi() % count)
		_:
			spline.set_point_position(_random.randi() % count, _vector(6))


func _thread(spline: Node) -> void:
	spline.threaded = not spline.threaded


func _undo() -> void:
	for step in _random.randi() % 4:
		_history.undo()
	_history.redo()


func _reload() -> void:
	var next := copy()
	scene.add_sibling(next)
	scene.free()
	scene = next


func _edit_source() -> void:
	_models[0].size = _vector(2).abs() + Vector3.ONE * 0.3
	var paths := scene.get_children().filter(func(child): return child is Path3D)
	if not paths:
		paths = [Path3D.new()]
		paths[0].curve = Curve3D.new()
		scene.add_child(paths[0], true)
	var curve: Curve3D = paths[0].curve
	curve.add_point(_vector(6) + Vector3.ONE * _random.randf(), _vector(2), _vector(2))
	if curve.point_count > 4:
		curve.remove_point(0)
	paths[0].position = _vector(2)


func _edit_resource() -> void:
	if _resources:
		_set_property(_pick(_resources))


func _resource(type: String) -> Resource:
	var known := _resources.filter(func(resource): return resource.is_class(type))
	if known.size() >= 3:
		return _pick(known)
	var resource: Resource = ClassDB.instantiate(type)
	_resources.append(resource)
	for name in ["layers", "profile", "polygon", "templates", "template", "source"]:
		for property in ClassDB.class_get_property_list(type, true):
			if property.name == name:
				resource.set(name, _value(resource, property))
	return resource


func _model() -> Resource:
	return _resource("SplineTemplate") if _random.randf() < 0.3 else _pick(_models)


func _set_property(object: Object) -> void:
	var is_free := func(property):
		return property.usage & PROPERTY_USAGE_STORAGE and property.name not in FIXED
	var type := object.get_class()
	var property: Dictionary = _pick(ClassDB.class_get_property_list(type, true).filter(is_free))
	var value: Variant = _value(object, property)
	if _random.randf() < 0.3 and property.type < TYPE_OBJECT:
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


func _value(object: Object, property: Dictionary) -> Variant:
	var is_absurd := _random.randf() < 0.08
	var several := range(_random.randi_range(1, 4))
	var limits: PackedStringArray = property.hint_string.split(",")
	var values := {
		TYPE_BOOL: func(): return _random.randf() < (0.2 if property.name == "baked" else 0.5),
		TYPE_INT: func(): return _pick([-1, 1 << 30]) if is_absurd else _choice(limits.size()),
		TYPE_FLOAT: func(): return _pick(ABSURD) if is_absurd else _up_to(limits[1].to_float()),
		TYPE_STRING: func(): return _pick(["", "kerb", "grass"]),
		TYPE_COLOR: func(): return Color(NAN if is_absurd else _random.randf(), 0.5, 1),
		TYPE_PACKED_BYTE_ARRAY: func(): return PackedByteArray(several),
		TYPE_PACKED_COLOR_ARRAY: func(): return PackedColorArray([Color.RED, Color.BLUE]),
		TYPE_VECTOR2: func(): return Vector2(_vector(2).x, NAN if is_absurd else _vector(2).x),
		TYPE_VECTOR3: func(): return _vector(1) * (INF if is_absurd else 1.0),
		TYPE_PACKED_INT32_ARRAY: func(): return PackedInt32Array(several),
		TYPE_PACKED_INT64_ARRAY: func(): return PackedInt64Array(several),
		TYPE_PACKED_FLOAT32_ARRAY: func(): return PackedFloat32Array(several),
		TYPE_PACKED_VECTOR2_ARRAY:
		func(): return Splines.square(_random.randf()).slice(2 if is_absurd else 0),
		TYPE_PACKED_VECTOR3_ARRAY:
		func(): return PackedVector3Array(several.map(func(_i): return _vector(4))),
		TYPE_ARRAY: _array.bind(object, property.name, several),
		TYPE_OBJECT: func(): return null if is_absurd else _object(property),
	}
	return values[property.type].call()


func _array(object: Object, name: String, several: Array) -> Array:
	var array: Array = object.get(name).duplicate()
	var items := {
		layers = func(_index): return _resource(_pick(LAYERS)),
		templates = func(_index): return _model(),
		banned_turns = func(index): return Vector2i(index, _choice(3)),
		holes = func(index): return Splines.square(0.05 + index),
	}
	array.assign(several.slice(0, 2).map(items[name]))
	return array


func _object(property: Dictionary) -> Object:
	var paths := scene.get_children().filter(func(child): return child is Path3D)
	var makers := {
		"Path3D": _pick.bind(paths),
		"Node3D": _any_point,
		"Node": _any_point,
		"SplineTemplate,Mesh,PackedScene": _model,
		"Mesh,PackedScene": _pick.bind(_models),
		"BaseMaterial3D,ShaderMaterial": func(): return StandardMaterial3D.new(),
		"PhysicsMaterial": func(): return PhysicsMaterial.new(),
	}
	return makers.get(property.hint_string, _resource.bind(property.hint_string)).call()
