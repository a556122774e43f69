@tool
extends SubViewport
## A small lit world in which to take a picture of a model.

## The direction from the model to the camera.
const VIEW := Vector3(0.35, 0.6, 1.0)
## The camera's distance, in diagonals of the model's bounding box.
const CAMERA_DISTANCE := 1.5
## In metres. An empty box is looked at as one of this size.
const MIN_SIZE := 0.001

var _camera := Camera3D.new()


## `pixels` is the picture's size, before the editor's scale.
func _init(pixels := Vector2.ONE) -> void:
	# Twice as large, and scaled down, for smooth edges in any renderer.
	size = Vector2i(pixels * EditorInterface.get_editor_scale()) * 2
	own_world_3d = true
	render_target_update_mode = UPDATE_DISABLED
	_camera.fov = 30.0
	_camera.environment = Environment.new()
	_camera.environment.background_mode = Environment.BG_COLOR
	_camera.environment.background_color = Color(0.42, 0.47, 0.53)
	_camera.environment.ambient_light_color = Color(0.7, 0.72, 0.75)
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	add_child(_camera)
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, -25, 0)
	add_child(sun)


## Points the camera at a box.
func frame(box: AABB) -> void:
	var distance := maxf(box.size.length(), MIN_SIZE) * CAMERA_DISTANCE
	var eye := box.get_center() + VIEW.normalized() * distance
	_camera.transform = Transform3D(Basis.looking_at(-VIEW), eye)
	_camera.near = distance / 10.0
	_camera.far = distance * 2.0
