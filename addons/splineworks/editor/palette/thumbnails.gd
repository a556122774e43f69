@tool
extends SubViewport
## Photographs a short spline in each look.

const Looks := preload("../style/looks.gd")
const Spline := preload("../spline.gd")

const SIZE := Vector2i(122, 84)
const SAMPLE: PackedVector3Array = [Vector3(-1, 0, 0.5), Vector3(0.6, 0, 0.5), Vector3(0.8, 0, -1)]
const VIEW := Vector3(0.35, 0.6, 1.0)
## Noise textures are made on other threads.
const SETTLING_SECONDS := 0.1

var _camera := Camera3D.new()
## For each path, its file's time and its picture.
var _pictures: Dictionary[String, Array] = {}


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


## Null if it has not been taken since its file changed.
func known(path: String) -> Texture2D:
	var entry: Array = _pictures.get(path, [-1, null])
	return entry[1] if entry[0] == _time_of(path) else null


## One at a time. Null with no renderer.
func take(path: String) -> Texture2D:
	if DisplayServer.get_name() == "headless":
		return null
	var spline := Looks.spline(path)
	Spline.set_array(spline, Transform3D.IDENTITY.scaled(Vector3.ONE * _reach(spline)) * SAMPLE)
	add_child(spline)
	var box := spline.get_aabb()
	if not box.has_surface():
		# Instanced tiles are not in the node's own mesh.
		box = AABB().grow(_reach(spline))
	var centre := box.get_center()
	_camera.look_at_from_position(centre + VIEW.normalized() * box.size.length() * 1.5, centre)
	await get_tree().create_timer(SETTLING_SECONDS).timeout
	render_target_update_mode = UPDATE_ONCE
	RenderingServer.force_draw(false)
	var image := get_texture().get_image()
	spline.free()
	image.shrink_x2()
	_pictures[path] = [_time_of(path), ImageTexture.create_from_image(image)]
	return known(path)


static func _reach(spline: Node3D) -> float:
	if spline is PipeSpline:
		return (spline as PipeSpline).radius * 8.0
	return maxf((spline as MeshSpline).width * 1.3, 2.0)


static func _time_of(path: String) -> int:
	return FileAccess.get_modified_time(path) if not path.is_empty() else 0
