@tool
extends RefCounted
## Makes copies of styles, layers and kits that can be edited without changing any other.

const Presets := preload("../presets.gd")
const Spline := preload("../spline.gd")

## The classes that are copied in depth.
const DEEP_COPIED_CLASSES: Array[String] = [
	"PipeKit",
	"SplineStyle",
	"SplineRoad",
	"SplineSweep",
	"SplineTiles",
	"SplineDeform",
	"SplineArea",
	"SplineMarkings",
	"SplineGround",
	"SplineLane",
	"SplineProfile",
	"SplineTemplate",
]


static func is_file(resource: Resource) -> bool:
	return not resource.resource_path.is_empty() and not resource.is_built_in()


## The splines of the edited scene that have this style.
static func users(style: SplineStyle) -> Array[MeshSpline]:
	var splines: Array[MeshSpline] = []
	for spline in Spline.all():
		if spline is MeshSpline and (spline as MeshSpline).style == style:
			splines.append(spline)
	return splines


static func is_shared(style: SplineStyle) -> bool:
	return is_file(style) or users(style).size() > 1


## A deep copy. Subresources that have files of their own stay shared, as do materials and models
## that belong to the scene. `copies` maps each resource copied so far to its copy.
static func unique(resource: Resource, copies: Dictionary[Resource, Resource] = {}) -> Resource:
	var copy := resource.duplicate()
	copies[resource] = copy
	if resource.get_class() not in DEEP_COPIED_CLASSES:
		return copy
	for property in resource.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			copy.set(property.name, _copy_value(resource.get(property.name), copies))
	if is_file(resource):
		copy.resource_name = title(resource)
	return copy


## A copy of a preset, since an update of the addon would undo edits to it. Any other resource as
## is.
static func copy_if_preset(resource: Resource) -> Resource:
	return unique(resource) if resource != null and Presets.is_preset(resource) else resource


## Whether two values are equal, comparing resources by their stored properties.
static func are_alike(ours: Variant, theirs: Variant) -> bool:
	if typeof(ours) != typeof(theirs):
		return false
	if ours == theirs:
		return true
	if ours is Array:
		var is_alike_at := func(index: int) -> bool: return are_alike(ours[index], theirs[index])
		return len(ours) == len(theirs) and range(len(ours)).all(is_alike_at)
	return ours is Resource and theirs is Resource and _have_equal_properties(ours, theirs)


static func _have_equal_properties(one: Resource, other: Resource) -> bool:
	if one.get_class() != other.get_class():
		return false
	for property in one.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "resource_name":
			if not are_alike(one.get(property.name), other.get(property.name)):
				return false
	return true


## The name to show for a resource in lists and menus.
static func title(resource: Resource) -> String:
	if resource == null:
		return "Empty"
	if not resource.resource_name.is_empty():
		return resource.resource_name
	if is_file(resource):
		return resource.resource_path.get_file().get_basename().capitalize()
	return resource.get_class().trim_prefix("Spline")


static func _copy_value(value: Variant, copies: Dictionary[Resource, Resource]) -> Variant:
	if value is Array:
		var items := (value as Array).duplicate()
		for index in items.size():
			items[index] = _copy_value(items[index], copies)
		return items
	if value is not Resource:
		return value
	if value in copies:
		return copies[value]
	var part: Resource = value
	var is_of_a_file := part.resource_path.get_slice("::", 0).get_extension() in ["tres", "res"]
	var is_copied := not is_file(part) and (part.get_class() in DEEP_COPIED_CLASSES or is_of_a_file)
	return unique(part, copies) if is_copied else part
