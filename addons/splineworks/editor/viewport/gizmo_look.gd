@tool
extends RefCounted
## The materials that all spline gizmos share.

const OverlayPainter := preload("overlay_painter.gd")

const EDGE := OverlayPainter.OUTLINE
const CLEAR := Color(EDGE, 0.0)
const WARNING := Color(1.0, 0.85, 0.1)

var path := _lines(OverlayPainter.PATH, true)
var idle_path := _lines(Color(OverlayPainter.PATH, 0.8), false)
var preview := _lines(Color(0.9, 0.95, 1.0, 0.6), false)
var lanes := _lines(Color(0.35, 1.0, 0.6, 0.85), true)
var point := _sprites(_disc([0.58, 0.7, 0.86, 1.0], [OverlayPainter.PATH, EDGE, EDGE, CLEAR]), 14.0)
# A ring and not a warning sign, because point sprites are upside down in some renderers.
var warning := _sprites(
	_disc([0.55, 0.62, 0.68, 0.84, 0.92, 1.0], [CLEAR, EDGE, WARNING, WARNING, EDGE, CLEAR]), 32.0
)


static func _lines(color: Color, on_top: bool) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.disable_fog = true
	material.albedo_color = color
	material.no_depth_test = on_top
	return material


static func _sprites(texture: Texture2D, pixels: float) -> StandardMaterial3D:
	var material := _lines(Color.WHITE, true)
	material.albedo_texture = texture
	material.texture_repeat = false
	material.use_point_size = true
	material.point_size = pixels * EditorInterface.get_editor_scale()
	material.render_priority = 1
	return material


## Rings of colour, from the centre outwards.
static func _disc(offsets: PackedFloat32Array, colors: PackedColorArray) -> Texture2D:
	var texture := GradientTexture2D.new()
	texture.fill = GradientTexture2D.FILL_RADIAL
	texture.fill_from = Vector2(0.5, 0.5)
	texture.fill_to = Vector2(1.0, 0.5)
	texture.gradient = Gradient.new()
	texture.gradient.offsets = offsets
	texture.gradient.colors = colors
	return texture
