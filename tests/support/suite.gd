@tool
extends Node
## The base of every suite. Each test_* method runs on a new instance in the tree, may await, and
## must make a check. Checks return whether they held.

const MeshChecker := preload("res://tests/support/mesh_checker.gd")

## Whether the suite is running inside the editor.
var in_editor := Engine.is_editor_hint()
## For the runner: whether the test method has returned.
var test_finished := false
## A long test may raise this.
var time_limit_msec := 120_000

var _check_count := 0
var _owned_ids: Array[int] = []


func check(condition: Variant, message := "") -> bool:
	return _record(true if condition else false, "check failed", message)


## Values of different types are unequal, except that numbers, strings and arrays each compare
## among their own kind.
func check_eq(actual: Variant, expected: Variant, message := "") -> bool:
	return _compare(_equal(actual, expected), actual, expected, "", message)


## Compares numbers or vectors by their distance, and arrays item by item. NaN is near nothing.
func check_near(actual: Variant, expected: Variant, epsilon := 1e-4, message := "") -> bool:
	var held := _is_near(actual, expected, epsilon)
	return _compare(held, actual, expected, " within %s" % epsilon, message)


## Checks that one of the spline's warnings contains the text.
func check_warning(spline: Object, text: String) -> bool:
	var warnings := Array(spline.get_warnings())
	var found := warnings.any(func(warning: String) -> bool: return text in warning)
	return _record(found, 'no warning contains "%s"' % text, str(warnings))


## Checks that a Mesh, or an array of them taken together, is sound.
## Returns its volume, area, triangles (a count) and aabb.
func check_mesh(meshes: Variant, watertight := true) -> Dictionary:
	var checker := MeshChecker.new(_as_array(meshes), watertight)
	_record(checker.faults.is_empty(), "unsound mesh", "; ".join(checker.faults.values()))
	return {
		volume = checker.volume,
		area = checker.area,
		triangles = checker.triangles,
		aabb = checker.aabb,
	}


## A fingerprint of every surface array of a Mesh, or of an array of them.
func mesh_bytes(meshes: Variant) -> PackedByteArray:
	var hashing := HashingContext.new()
	hashing.start(HashingContext.HASH_SHA256)
	for mesh: Mesh in _as_array(meshes):
		if mesh == null:
			_record(false, "mesh_bytes was given no mesh", "")
			continue
		for surface in mesh.get_surface_count():
			hashing.update(var_to_bytes(mesh.surface_get_arrays(surface)))
	return hashing.finish()


## Requires an engine error or warning that contains the text, at any time during this test.
## This counts as a check.
func expect_error(text: String) -> void:
	_check_count += 1
	print("@@expect ", text)


## Lets engine errors that contain the text pass, whether or not any comes.
func allow_error(text: String) -> void:
	print("@@allow ", text)


## Only in the editor.
func was_toasted(text: String) -> bool:
	var toaster: Node = Engine.get_singleton(&"EditorInterface").get_editor_toaster()
	var labels := toaster.find_children("*", "Label", true, false)
	return labels.any(func(label): return text in label.text)


## Adds a node to the tree until the test ends, and returns it.
func add(node: Node) -> Node:
	add_child(own(node))
	return node


## Frees a node when the test ends, if it is still there, and returns it.
func own(node: Node) -> Node:
	_owned_ids.append(node.get_instance_id())
	return node


func frames(n := 1) -> void:
	for frame in n:
		await get_tree().process_frame


func physics_frames(n := 1) -> void:
	for frame in n:
		await get_tree().physics_frame


## Waits in scene time. In a game that is 60 frames a second, played as fast as they will go.
func seconds(s: float) -> void:
	await get_tree().create_timer(s).timeout


## Waits until splines have done the work that they put off during edits.
func edits_pause() -> void:
	await frames(2)
	OS.delay_msec(300)
	await frames(2)


## For the runner.
func start_test(method: String) -> void:
	await call(method)
	test_finished = true


## For the runner.
func end_test() -> void:
	if not test_finished:
		print("@@fail the test did not finish")
	elif _check_count == 0:
		print("@@fail the test made no check")
	for id in _owned_ids:
		if is_instance_id_valid(id):
			instance_from_id(id).free()


func _compare(held: bool, actual: Variant, expected: Variant, how: String, message: String) -> bool:
	if held:
		return _record(true, "", "")
	return _record(false, "got %s, expected %s%s" % [_show(actual), _show(expected), how], message)


func _record(held: bool, problem: String, message: String) -> bool:
	_check_count += 1
	if held:
		return true
	var places := PackedStringArray()
	for frame: Dictionary in get_stack():
		if not frame.source.begins_with("res://tests/support/"):
			places.append("%s:%d" % [frame.source.trim_prefix("res://"), frame.line])
	var text := problem if message.is_empty() else "%s: %s" % [problem, message]
	print("@@fail %s: %s" % [" from ".join(places), text])
	return false


func _show(value: Variant) -> String:
	return (str(value) if typeof(value) == TYPE_OBJECT else var_to_str(value)).left(300)


func _equal(a: Variant, b: Variant) -> bool:
	if typeof(a) >= TYPE_ARRAY and typeof(b) >= TYPE_ARRAY and typeof(a) != typeof(b):
		return Array(a) == Array(b)
	var comparable := (
		typeof(a) == typeof(b)
		or typeof(a) == TYPE_NIL
		or typeof(b) == TYPE_NIL
		or (_is_number(a) and _is_number(b))
		or ((a is String or a is StringName) and (b is String or b is StringName))
	)
	return comparable and a == b


func _is_near(a: Variant, b: Variant, epsilon: float) -> bool:
	if a is Array and b is Array:
		return len(a) == len(b) and range(len(a)).all(func(i): return _is_near(a[i], b[i], epsilon))
	if _is_number(a) and _is_number(b):
		return absf(a - b) <= epsilon
	return typeof(a) == typeof(b) and (a is Vector2 or a is Vector3) and a.distance_to(b) <= epsilon


func _is_number(value: Variant) -> bool:
	return value is int or value is float


func _as_array(meshes: Variant) -> Array:
	return meshes if meshes is Array else [meshes]
