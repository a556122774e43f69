extends SceneTree
## Saves a picture as a JPEG. Arguments: the picture, the JPEG, and the greatest width.

const QUALITY := 0.85


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var image := Image.load_from_file(arguments[0])
	var size := Vector2(image.get_size()) * minf(arguments[2].to_float() / image.get_width(), 1.0)
	image.resize(roundi(size.x), roundi(size.y), Image.INTERPOLATE_LANCZOS)
	quit(image.save_jpg(arguments[1], QUALITY))
