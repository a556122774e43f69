@tool
extends "res://tests/support/suite.gd"
## Plays the GDScript samples of the README and the manual, which xtask puts in res://samples.

const SAMPLES := "res://samples"
const UNTYPED := "debug/gdscript/warnings/untyped_declaration"
const AS_ERROR := 2


func test_every_sample_is_typed_and_makes_something() -> void:
	var files := ResourceLoader.list_directory(SAMPLES)
	check(not files.is_empty(), "no sample was extracted")
	for file in files:
		# A failure quotes the output, where this tells whose errors follow.
		print(file)
		var script: GDScript = await _with_strict_typing(
			func(): return load(SAMPLES.path_join(file))
		)
		if check(script and script.can_instantiate(), file + " does not compile"):
			check_eq(await _faults_of(script), [], file)


func test_an_untyped_sample_is_refused() -> void:
	var script := GDScript.new()
	script.source_code = "extends Node3D\nvar untyped = 1\n"
	check_eq(script.reload(), OK)
	Engine.print_error_messages = false
	var outcome: Error = await _with_strict_typing(script.reload)
	Engine.print_error_messages = true
	check_eq(outcome, ERR_PARSE_ERROR)


func test_a_sample_that_makes_nothing_is_refused() -> void:
	for line in ["pass", "add_child(PipeSpline.new())"]:
		var script := GDScript.new()
		script.source_code = "extends Node3D\nfunc _ready() -> void:\n\t" + line
		script.reload()
		check(await _faults_of(script), line)


func _with_strict_typing(compile: Callable) -> Variant:
	var before = ProjectSettings.get_setting(UNTYPED)
	ProjectSettings.set_setting(UNTYPED, AS_ERROR)
	# The compiler hears of a setting at the end of the frame.
	await frames(2)
	var outcome = compile.call()
	ProjectSettings.set_setting(UNTYPED, before)
	await frames(2)
	return outcome


func _faults_of(script: GDScript) -> Array:
	if script.get_instance_base_type() != &"Node3D":
		return ["it does not extend Node3D"]
	var sample := add(script.new())
	await physics_frames(30)
	# Threads run in real time.
	await edits_pause()
	var faults := []
	var instances := sample.find_children("*", "MeshInstance3D", true, false)
	if "get_warnings(" not in script.source_code:
		for spline in instances.filter(func(node): return node is PipeSpline or node is MeshSpline):
			faults.append_array(spline.get_warnings())
			if spline.get_triangle_count() == 0:
				faults.append("a %s has no triangles" % spline.get_class())
		if not instances.any(func(node): return node.mesh and node.mesh.get_surface_count() > 0):
			faults.append("it shows no mesh")
	sample.free()
	return faults
