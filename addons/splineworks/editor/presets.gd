@tool
extends RefCounted
## Finds the addon's own files, wherever its folder has been put.

const Widgets := preload("widgets.gd")


## The addon's folder, with a trailing slash.
static func addon_folder() -> String:
	return (Widgets as Script).resource_path.get_base_dir().get_base_dir() + "/"


## Presets cannot be preloaded: in a new clone, the plugin starts before Godot knows their UIDs.
static func get_preset(path: String) -> Resource:
	return load(addon_folder() + "presets/" + path)


static func is_preset(resource: Resource) -> bool:
	return resource.resource_path.begins_with(addon_folder())


## Icons cannot be preloaded: a project's first scan runs plugins before it imports their icons.
static func get_icon(icon_name: String) -> Texture2D:
	return load("%sicons/%s.svg" % [addon_folder(), icon_name])
