@tool
extends Node
## Runs the suites named on the command line, then quits.
##
## It only prints what happens, on lines that start with "@@". rust/xtask/src/report.rs reads
## them, together with the engine's errors, and gives the verdicts.

const Suite := preload("res://tests/support/suite.gd")


## The values of every user argument "--key=value".
static func arguments(key: String) -> PackedStringArray:
	var values := PackedStringArray()
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % key):
			values.append(argument.trim_prefix("--%s=" % key))
	return values


func _ready() -> void:
	for path in arguments("suite"):
		await _run_suite(path, "".join(arguments("filter")))
	print("@@done")
	get_tree().quit()


func _run_suite(path: String, filter: String) -> void:
	var script := load("res://tests/" + path) as GDScript
	if script == null or not script.can_instantiate() or not script.is_tool():
		print("@@fail %s does not compile, or lacks @tool" % path)
		return
	var tests := {}
	for method in script.get_script_method_list():
		if method.name.begins_with("test_"):
			tests[method.name] = "%s::%s" % [path, method.name]
	if tests.is_empty():
		print("@@fail %s has no test" % path)
	for method: String in tests:
		if filter.is_empty() or filter in tests[method]:
			await get_tree().process_frame
			print("@@begin ", tests[method])
			await _run_test(script, method)
			print("@@end")


func _run_test(script: GDScript, method: String) -> void:
	var orphans := _count_orphans()
	# A suite for each test, so that no state carries over.
	var suite := script.new() as Suite
	if suite == null:
		print("@@fail a suite must extend res://tests/support/suite.gd")
		return
	add_child(suite)
	var start := Time.get_ticks_msec()
	suite.start_test(method)
	var limit := suite.time_limit_msec * maxi(1, int("".join(arguments("patience"))))
	while not suite.test_finished and Time.get_ticks_msec() - start < limit:
		await get_tree().process_frame
	suite.end_test()
	suite.free()
	# Deferred work and its errors belong to this test.
	await get_tree().process_frame
	await get_tree().process_frame
	# The editor makes orphans of its own; there, leaks show at exit.
	if not Engine.is_editor_hint() and _count_orphans() > orphans:
		print("@@fail %d nodes leaked: use add() or own()" % (_count_orphans() - orphans))


func _count_orphans() -> int:
	return int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT))
