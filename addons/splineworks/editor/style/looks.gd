@tool
extends RefCounted
## The styles and kits that a spline can start with. A look is known by its path, and the empty
## path is a plain pipe.

const Copies := preload("copies.gd")
const Presets := preload("../presets.gd")

## What suits each preset, where the defaults do not.
const SETTINGS: Dictionary[String, Dictionary] = {
	"boardwalk.tres": {width = 2.0},
	"footpath.tres": {width = 1.6},
	"motorway.tres": {width = 15.0, lanes_forward = 2, lanes_backward = 2},
	"stream.tres": {width = 4.0},
	"street.tres": {width = 7.0},
	"cable.tres": {radius = 0.02, sag = 0.1},
	"copper_plumbing.tres": {radius = 0.04, corner_radius = 0.12},
}
const FENCE_WIDTH := 0.2


## The project's own come first. `type` is "SplineStyle" or "PipeKit".
static func paths(type: String) -> Array[String]:
	var found: Array[String] = []
	_collect(EditorInterface.get_resource_filesystem().get_filesystem(), type, found)
	var is_own := func(path: String) -> bool: return not path.begins_with(Presets.addon_folder())
	var own := found.filter(is_own)
	found.assign(own + found.filter(func(path: String) -> bool: return path not in own))
	return found


static func title(path: String) -> String:
	return path.get_file().get_basename().capitalize() if not path.is_empty() else "Pipe"


static func style(path: String) -> SplineStyle:
	return Copies.own(load(path) as SplineStyle)


## It has no points, and is outside the tree.
static func spline(path: String) -> MeshInstance3D:
	var look := load(path) if not path.is_empty() else null
	var made: MeshInstance3D = (
		_styled(style(path)) if look is SplineStyle else _pipe(Copies.own(look as PipeKit))
	)
	made.name = title(path).to_pascal_case()
	if look != null and Presets.is_preset(look):
		var settings: Dictionary = SETTINGS.get(path.get_file(), {})
		for property: String in settings:
			made.set(property, settings[property])
	return made


## Whether every layer stands upright, as those of a fence or a wall do.
static func is_fence(fence: SplineStyle, depth := 0) -> bool:
	for layer: Resource in fence.layers:
		var sweep := layer as SplineSweep
		var tiles := layer as SplineTiles
		var stands := sweep != null and sweep.upright
		stands = stands or tiles != null and (tiles.upright or tiles.anchor == tiles.ANCHOR_JOINTS)
		if not stands and not (layer is SplineStyle and depth < 4 and is_fence(layer, depth + 1)):
			return false
	return not fence.layers.is_empty()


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
	return made


static func _collect(folder: EditorFileSystemDirectory, type: String, found: Array[String]) -> void:
	for index in folder.get_file_count():
		if folder.get_file_type(index) == type:
			found.append(folder.get_file_path(index))
	for index in folder.get_subdir_count():
		_collect(folder.get_subdir(index), type, found)
