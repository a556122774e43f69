extends SceneTree
## Plays a demo scene and prints its triangle count. Arguments: the scene, and optionally a PNG
## file to photograph it into.

const Fills := preload("fills.gd")

## Long enough for an animated scene to have something to show.
const PLAY_SECONDS := 6.0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	if change_scene_to_file(arguments[0]) != OK:
		quit(1)
		return
	# Software rendering is slow, and only the last frame is wanted.
	RenderingServer.render_loop_enabled = false
	await process_frame
	await process_frame
	await Fills.finish(self)
	await create_timer(PLAY_SECONDS).timeout
	var triangles := _count_triangles(current_scene)
	print("%s: %d triangles" % [arguments[0].get_file().get_basename(), triangles])
	if triangles == 0 and current_scene is Node3D:
		push_error("The scene generated nothing.")
	if arguments.size() > 1:
		await _photograph(arguments[1])
		if current_scene.has_method("show_before"):
			current_scene.call("show_before", true)
			await _photograph(arguments[1].get_basename() + ".before.png")
	quit()


func _count_triangles(node: Node) -> int:
	var count := 0
	if node.has_method("get_triangle_count"):
		count += node.call("get_triangle_count")
	if node.has_method("get_warnings"):
		for warning: String in node.call("get_warnings"):
			print("  %s: %s" % [current_scene.get_path_to(node), warning])
	for child in node.get_children(true):
		count += _count_triangles(child)
	return count


func _photograph(path: String) -> void:
	(root.get_node("WayBack") as CanvasLayer).hide()
	RenderingServer.render_loop_enabled = true
	# The sky and reflection probes take several frames to settle.
	for frame in 12 if current_scene.find_children("*", "ReflectionProbe") else 3:
		await RenderingServer.frame_post_draw
	if OS.has_feature("web"):
		JavaScriptBridge.eval("sendPicture()")
	elif root.get_texture().get_image().save_png(path) != OK:
		push_error("Could not save %s." % path)
