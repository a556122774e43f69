@tool
extends RefCounted
## Lists the looks, meaning styles and kits, that a new spline can have, and makes splines in them.
##
## A look is identified by its file's path. The empty path is a plain pipe.

const Copies := preload("copies.gd")
const Dependencies := preload("../dependencies.gd")
const Presets := preload("../presets.gd")

## The spline properties that suit each preset, where the defaults do not. Text is the path of
## another preset.
const SETTINGS: Dictionary[String, Dictionary] = {
	"avenue.tres": {width = 18.7},
	"divided_motorway.tres": {width = 22.0},
	"boardwalk.tres": {width = 2.0},
	"chain.tres": {sag = 0.1},
	"paved_yard.tres": {closed = true, curve_type = MeshSpline.CURVE_LINEAR},
	"pond.tres": {closed = true},
	"footpath.tres": {width = 1.6},
	"motorway.tres": {width = 15.0, lanes_forward = 2, lanes_backward = 2},
	"stream.tres": {width = 4.0},
	"street.tres": {width = 7.0},
	"cable.tres": {radius = 0.02, sag = 0.1},
	"cable_bundle.tres":
	{
		radius = 0.015,
		sides = 8,
		sag = 0.1,
		parallel_count = 5,
		parallel_spacing = 0.04,
		parallel_jitter = 0.7
	},
	"power_line.tres":
	{
		radius = 0.02,
		sides = 6,
		sag = 0.04,
		parallel_count = 3,
		parallel_spacing = 0.8,
		connectors_enabled = false
	},
	"rope.tres":
	{
		radius = 0.015,
		sides = 6,
		sag = 0.08,
		parallel_count = 3,
		parallel_spacing = 0.03,
		parallel_twist = 5.0,
		connectors_enabled = false
	},
	"copper_plumbing.tres": {radius = 0.04, corner_radius = 0.12},
	"duct.tres":
	{
		profile = "profiles/duct.tres",
		wall_thickness = 0.01,
		corner_style = PipeSpline.CORNER_ARC,
		corner_radius = 0.45,
		connector_spacing = 1.5
	},
}
## A new pipe has the radius that its kit's pieces were modelled at, if that is within this range of
## metres. Otherwise their units are probably not metres.
const LIKELY_RADII := Vector2(0.01, 1.5)
## The width of a new fence or wall, in metres.
const FENCE_WIDTH := 0.2
## Stops the recursion in a style that contains itself.
const MAX_FENCE_NESTING := 4


## All looks of a `type`, "SplineStyle" or "PipeKit", with the project's own before the presets.
static func paths(type: String) -> Array[String]:
	var project := EditorInterface.get_resource_filesystem().get_filesystem()
	var found := Dependencies.files_under(project, func(its: String) -> bool: return its == type)
	var is_own := func(path: String) -> bool: return not path.begins_with(Presets.addon_folder())
	var own := found.filter(is_own)
	found.assign(own + found.filter(func(path: String) -> bool: return path not in own))
	return found


static func title(path: String) -> String:
	return path.get_file().get_basename().capitalize() if not path.is_empty() else "Pipe"


static func style(path: String) -> SplineStyle:
	return Copies.copy_if_preset(load(path) as SplineStyle)


## A new spline in a look. It has no points, and is outside the tree.
static func spline(path: String) -> MeshInstance3D:
	var look := load(path) if not path.is_empty() else null
	var made: MeshInstance3D = (
		_styled(style(path))
		if look is SplineStyle
		else _pipe(Copies.copy_if_preset(look as PipeKit))
	)
	made.name = title(path).to_pascal_case()
	if look != null and Presets.is_preset(look):
		var settings: Dictionary = SETTINGS.get(path.get_file(), {})
		for property: String in settings:
			var value: Variant = settings[property]
			made.set(
				property, Copies.unique(Presets.get_preset(value)) if value is String else value
			)
	return made


## Whether every layer stands upright, as those of a fence or a wall do.
static func is_fence(fence: SplineStyle, depth := 0) -> bool:
	for layer: Resource in fence.layers:
		if not _is_upright(layer, depth):
			return false
	return not fence.layers.is_empty()


static func _is_upright(layer: Resource, depth: int) -> bool:
	if layer is SplineSweep:
		return (layer as SplineSweep).upright
	if layer is SplineTiles:
		var tiles: SplineTiles = layer
		return tiles.upright or tiles.anchor == SplineTiles.ANCHOR_JOINTS
	return layer is SplineStyle and depth < MAX_FENCE_NESTING and is_fence(layer, depth + 1)


static func _styled(look: SplineStyle) -> MeshSpline:
	var made := MeshSpline.new()
	made.style = look
	if is_fence(look):
		made.curve_type = MeshSpline.CURVE_LINEAR
		made.width = FENCE_WIDTH
	return made


static func _pipe(kit: PipeKit) -> PipeSpline:
	var made := PipeSpline.new()
	made.kit = kit
	made.uv_mode = PipeSpline.UV_FIT_AROUND
	for piece: Dictionary in kit.get_pieces() if kit != null else []:
		if (
			piece.kind == "straight"
			and piece.radius > LIKELY_RADII.x
			and piece.radius < LIKELY_RADII.y
		):
			made.radius = snappedf(piece.radius, 0.0001)
			break
	return made
