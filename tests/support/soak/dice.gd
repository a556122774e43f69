@tool
extends RandomNumberGenerator
## Random values for any property, with absurd ones among them.

const Kits := preload("res://tests/support/kits.gd")
const Splines := preload("res://tests/support/splines.gd")
const LAYERS := [
	"SplineSweep",
	"SplineRoad",
	"SplineTiles",
	"SplineDeform",
	"SplineArea",
	"SplineMarkings",
	"SplineGround"
]
const ABSURD := [0.0, -1.0, 2e-5, 1e9, NAN, INF]

## Those that it has made. There are at most three of a class, so that they are shared.
var resources: Array[Resource] = []
var models: Array[Resource] = []
## Gives a node of the scene, or null, for a class's name.
var find_node: Callable

var _pieces := Kits.pieces()


func _init() -> void:
	var lamp := OmniLight3D.new()
	lamp.add_child(Splines.instance_of(Splines.box(Vector3(0.3, 0.3, 1))))
	models = [Splines.box(Vector3(1, 0.2, 2)), PrismMesh.new(), Splines.packed(lamp), Curve.new()]


func chance(share: float) -> bool:
	return self.randf() < share


func pick(choices: Array) -> Variant:
	return choices[self.randi() % choices.size()] if choices else null


func _choice(count: int) -> int:
	return self.randi() % maxi(count, 3)


func _up_to(limit: float) -> float:
	return self.randf() * minf(limit, 5)


func vector(reach: float) -> Vector3:
	var axes := range(3).map(func(_axis): return snappedf(self.randf_range(-reach, reach), 0.5))
	return Vector3(axes[0], axes[1] * 0.5, axes[2])


func resource(type: String) -> Resource:
	var known := resources.filter(func(each): return each.is_class(type))
	if known.size() >= 3:
		return pick(known)
	var made: Resource = ClassDB.instantiate(type)
	resources.append(made)
	for name in ["layers", "profile", "polygon", "templates", "template", "source", "pieces"]:
		for property in ClassDB.class_get_property_list(type, true):
			if property.name == name:
				made.set(name, value(made, property))
	return made


func _model() -> Resource:
	return resource("SplineTemplate") if chance(0.3) else pick(models)


func value(object: Object, property: Dictionary) -> Variant:
	var is_absurd := chance(0.08)
	var several := range(self.randi_range(1, 4))
	var limits: PackedStringArray = property.hint_string.split(",")
	var values := {
		TYPE_BOOL: func(): return chance(0.2 if property.name == "baked" else 0.5),
		TYPE_INT: func(): return pick([-1, 1 << 30]) if is_absurd else _choice(limits.size()),
		TYPE_FLOAT: func(): return pick(ABSURD) if is_absurd else _up_to(limits[1].to_float()),
		TYPE_STRING: func(): return pick(["", "kerb", "grass"]),
		TYPE_COLOR: func(): return Color(NAN if is_absurd else self.randf(), 0.5, 1),
		TYPE_PACKED_BYTE_ARRAY: func(): return PackedByteArray(several),
		TYPE_PACKED_COLOR_ARRAY: func(): return PackedColorArray([Color.RED, Color.BLUE]),
		TYPE_VECTOR2: func(): return Vector2(vector(2).x, NAN if is_absurd else vector(2).x),
		TYPE_RECT2: func(): return Rect2(0, 0.5, NAN if is_absurd else 1.0, self.randf()),
		TYPE_VECTOR3: func(): return vector(1) * (INF if is_absurd else 1.0),
		TYPE_PACKED_INT32_ARRAY: func(): return PackedInt32Array(several),
		TYPE_PACKED_INT64_ARRAY: func(): return PackedInt64Array(several),
		TYPE_PACKED_FLOAT32_ARRAY: func(): return PackedFloat32Array(several),
		TYPE_PACKED_VECTOR2_ARRAY:
		func(): return Splines.square(self.randf()).slice(2 if is_absurd else 0),
		TYPE_PACKED_VECTOR3_ARRAY:
		func(): return PackedVector3Array(several.map(func(_i): return vector(4))),
		TYPE_ARRAY: _array.bind(object, property.name, several),
		TYPE_OBJECT: func(): return null if is_absurd else _object(property),
	}
	return values[property.type].call()


func _array(object: Object, name: String, several: Array) -> Array:
	var array: Array = object.get(name).duplicate()
	var items := {
		layers = func(_index): return resource(pick(LAYERS)),
		templates = func(_index): return _model(),
		pieces = func(_index): return pick(_pieces) if chance(0.8) else _model(),
		lanes = func(_index): return resource("SplineLane"),
		kits = func(_index): return resource("PipeKit"),
		banned_turns = func(index): return Vector2i(index, _choice(3)),
		banned_routes =
		func(index): return PackedVector3Array([Vector3.ONE * index, Vector3.LEFT * 40]),
		holes = func(index): return Splines.square(0.05 + index),
	}
	array.assign(several.slice(0, 2).map(items[name]))
	return array


func _object(property: Dictionary) -> Object:
	if property.hint == PROPERTY_HINT_NODE_TYPE:
		return find_node.call(property.hint_string)
	var makers := {
		"SplineTemplate,Mesh,PackedScene": _model,
		"Mesh,PackedScene": pick.bind(models),
		"BaseMaterial3D,ShaderMaterial": func(): return StandardMaterial3D.new(),
		"Curve": _curve,
		"PhysicsMaterial": func(): return PhysicsMaterial.new(),
	}
	return makers.get(property.hint_string, resource.bind(property.hint_string)).call()


func _curve() -> Curve:
	var curve := Curve.new()
	for index in _choice(3):
		curve.add_point(Vector2(self.randf(), self.randf()), self.randf(), -self.randf())
	return curve
