extends Node3D
## Lays belts and pipes where the player clicks, and cuts them.

const Belt := preload("res://common/belt.tscn")
const Pipe := preload("res://common/liquid_pipe.tscn")

@onready var _camera: Camera3D = $Camera
@onready var _lines: SplineManager = $Lines
@onready var _laying: Node3D = _start(Belt)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventKey and event.is_pressed() and event.keycode in [KEY_B, KEY_P]:
		_laying = _start(Belt if event.keycode == KEY_B else Pipe)
	elif event is InputEventMouseButton and event.is_pressed():
		if event.button_index == MOUSE_BUTTON_LEFT:
			_lay(_pointed_at(event.position, _laying.position.y).snappedf(0.5))
		elif event.button_index == MOUSE_BUTTON_RIGHT:
			_cut(event.position)


func _start(scene: PackedScene) -> Node3D:
	var line: Node3D = scene.instantiate()
	_lines.add_child(line, true)
	return line


func _lay(place: Vector3) -> void:
	_laying.add_point(_laying.to_local(place) * Vector3(1, 0, 1))


## Takes away all that lies beyond the pointer. Pipes run above belts, so they are tried first.
func _cut(pointer: Vector2) -> void:
	for height: float in [1.5, 0.5]:
		var found: Dictionary = _lines.find_nearest(_pointed_at(pointer, height), 0.6)
		if found and found.distance > 0.5 and found.distance < found.spline.get_length() - 0.5:
			_laying = found.spline
			_laying.split(found.distance).queue_free()
			return


func _pointed_at(pointer: Vector2, height: float) -> Vector3:
	var ray: Vector3 = _camera.project_ray_normal(pointer)
	return _camera.position + ray * (height - _camera.position.y) / ray.y
