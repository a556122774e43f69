extends Node3D
## Lays pipes where the player clicks, tees into them, cuts them and turns their valves.

const Pipe := preload("res://common/liquid_pipe.tscn")
const FLOOR_PLAN := Plane(Vector3.UP, 1.5)

@export var clear: Material
@export var blocked: Material

## Its last point follows the pointer, as a preview.
var _laying: PipeSpline

@onready var _camera: Camera3D = $Camera
@onready var _pipes: SplineManager = $Pipes
@onready var _torch: Node3D = $Torch


func _unhandled_input(event: InputEvent) -> void:
	if event is not InputEventMouse:
		return
	var ray: Vector3 = _camera.project_ray_normal(event.position)
	var place: Vector3 = FLOOR_PLAN.intersects_ray(_camera.position, ray)
	_torch.position = place + Vector3.UP
	var button: MouseButton = event.button_index if event.is_pressed() else MOUSE_BUTTON_NONE
	if _laying:
		_lay(_laying.to_local(place.snappedf(0.5)), button)
	elif button == MOUSE_BUTTON_LEFT and not _turn_valve(place):
		_start(place.snappedf(0.5), _pipes.find_nearest(place, 0.4))
	elif button == MOUSE_BUTTON_RIGHT:
		_cut(_pipes.find_nearest(place, 0.4))


func _start(place: Vector3, host: Dictionary) -> void:
	if host:
		_laying = host.spline.branch(host.distance)
	else:
		_laying = Pipe.instantiate()
		_pipes.add_child(_laying, true)
		_laying.add_point(_laying.to_local(place))
	_laying.add_point(_laying.to_local(place))


func _lay(place: Vector3, button: MouseButton) -> void:
	var last: int = _laying.get_point_count() - 1
	_laying.set_point_position(last, place)
	var is_clear: bool = _laying.get_overlaps().is_empty()
	_laying.material_override = clear if is_clear else blocked
	if button == MOUSE_BUTTON_LEFT and is_clear:
		_laying.add_point(place)
	elif button == MOUSE_BUTTON_RIGHT:
		_laying.remove_point(last)
		_laying.material_override = null
		_laying = null


func _cut(found: Dictionary) -> void:
	if found:
		var pipe: PipeSpline = found.spline
		pipe.cut(maxf(found.distance - 0.5, 0.0), minf(found.distance + 0.5, pipe.get_length()))


func _turn_valve(place: Vector3) -> bool:
	for valve: SplinePoint in get_tree().get_nodes_in_group(&"valves"):
		if valve.global_position.distance_to(place) < 0.7:
			valve.open = not valve.open
			return true
	return false
