@tool
extends "stage.gd"
## Renders and caches a thumbnail of a short spline in each style or kit.

const Bundle := preload("../viewport/bundle.gd")
const Looks := preload("../style/looks.gd")
const Spline := preload("../spline.gd")

## In pixels, before the editor's scale.
const SIZE := Vector2i(122, 84)
## The pictured spline's points, before they are scaled to suit its width.
const SAMPLE: PackedVector3Array = [Vector3(-1, 0, 0.5), Vector3(0.6, 0, 0.5), Vector3(0.8, 0, -1)]
## The wait before rendering, since noise textures are generated on other threads.
const SETTLING_SECONDS := 0.1
## The scale of `SAMPLE`, in radii of a pipe or widths of a strip, that leaves room for its bend.
const SCALE_IN_RADII := 8.0
const SCALE_IN_WIDTHS := 1.3
## In metres. Lets a narrow style, such as a fence, show several tiles.
const MIN_STRIP_SCALE := 2.0

## By the path of the style or kit.
var _pictures: Dictionary[String, Texture2D] = {}
## The modification time that each file had when its thumbnail was rendered.
var _file_times: Dictionary[String, int] = {}


func _init() -> void:
	super(SIZE)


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
	frame(box)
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
		var pipe: PipeSpline = spline
		var reach := pipe._get_tube_radius() + Bundle.half_width(pipe)
		return reach * SCALE_IN_RADII
	return maxf((spline as MeshSpline).width * SCALE_IN_WIDTHS, MIN_STRIP_SCALE)


static func _time_of(path: String) -> int:
	return FileAccess.get_modified_time(path) if not path.is_empty() else 0
