extends Camera3D
## Circles a point: drag to turn, scroll to come closer.

const RADIANS_PER_PIXEL: float = 0.005
const STEEPEST: float = 1.45
const ZOOM_STEP: float = 1.1

## How far ahead of the camera the point lies.
@export_range(0.5, 100.0, 0.1, "or_greater", "suffix:m") var distance: float = 8.0


func _unhandled_input(event: InputEvent) -> void:
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	var button: InputEventMouseButton = event as InputEventMouseButton
	if motion and motion.button_mask != 0:
		_orbit(motion.relative * RADIANS_PER_PIXEL, 1.0)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_UP:
		_orbit(Vector2.ZERO, 1.0 / ZOOM_STEP)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		_orbit(Vector2.ZERO, ZOOM_STEP)


func _orbit(turn: Vector2, zoom: float) -> void:
	var pivot: Vector3 = position - basis.z * distance
	rotation.x = clampf(rotation.x - turn.y, -STEEPEST, STEEPEST)
	rotation.y -= turn.x
	distance = maxf(distance * zoom, 0.5)
	position = pivot + basis.z * distance
