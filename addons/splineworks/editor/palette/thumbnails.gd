@tool
extends SubViewport
## Renders and caches a thumbnail of a short spline in each style or kit.

const Looks := preload("../style/looks.gd")
const Spline := preload("../spline.gd")

## In pixels, before the editor's scale.
const SIZE := Vector2i(122, 84)
## The pictured spline's points, before they are scaled to suit its width.
const SAMPLE: PackedVector3Array = [Vector3(-1, 0, 0.5), Vector3(0.6, 0, 0.5), Vector3(0.8, 0, -1)]
## The direction from the spline to the camera.
const VIEW := Vector3(0.35, 0.6, 1.0)
## The wait before rendering, since noise textures are generated on other threads.
const SETTLING_SECONDS := 0.1
## The camera's distance, in diagonals of the spline's bounding box.
const CAMERA_DISTANCE := 1.5
## The scale of `SAMPLE`, in radii of a pipe or widths of a strip, that leaves room for its bend.
const SCALE_IN_RADII := 8.0
const SCALE_IN_WIDTHS := 1.3
## In metres. Lets a narrow style, such as a fence, show several tiles.
const MIN_STRIP_SCALE := 2.0

var _camera := Camera3D.new()
## By the path of the style or kit.
var _pictures: Dictionary[String, Texture2D] = {}
## The modification time that each file had when its thumbnail was rendered.
var _file_times: Dictionary[String, int] = {}


func _init() -> void:
	# Twice as large, and scaled down, for smooth edges in any renderer.
	size = SIZE * 2 * EditorInterface.get_editor_scale()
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


## The cached thumbnail, or null if none was rendered since the file last changed.
func cached(path: String) -> Texture2D:
	if path not in _pictures or _file_times[path] != _time_of(path):
		return null
	return _pictures[path]


## Renders a thumbnail. Await it before asking for another. Null when there is no renderer.
func render(path: String) -> Texture2D:
	if DisplayServer.get_name() == "headless":
		return null
	var spline := Looks.spline(path)
	Spline.set_array(
		spline, Transform3D.IDENTITY.scaled(Vector3.ONE * _sample_scale(spline)) * SAMPLE
	)
	add_child(spline)
	var box := spline.get_aabb()
	if not box.has_surface():
		# Instanced tiles are not in the node's own mesh.
		box = AABB().grow(_sample_scale(spline))
	var centre := box.get_center()
	var offset := VIEW.normalized() * box.size.length() * CAMERA_DISTANCE
	_camera.look_at_from_position(centre + offset, centre)
	await get_tree().create_timer(SETTLING_SECONDS).timeout
	render_target_update_mode = UPDATE_ONCE
	RenderingServer.force_draw(false)
	var image := get_texture().get_image()
	spline.free()
	image.shrink_x2()
	_pictures[path] = ImageTexture.create_from_image(image)
	_file_times[path] = _time_of(path)
	return cached(path)


static func _sample_scale(spline: Node3D) -> float:
	if spline is PipeSpline:
		return (spline as PipeSpline).radius * SCALE_IN_RADII
	return maxf((spline as MeshSpline).width * SCALE_IN_WIDTHS, MIN_STRIP_SCALE)


static func _time_of(path: String) -> int:
	return FileAccess.get_modified_time(path) if not path.is_empty() else 0
