@tool
extends EditorPlugin
## Runs the suites, or a benchmark, inside the editor.

const Runner := preload("res://tests/support/runner.gd")


func _ready() -> void:
	var benchmarks := Runner.arguments("bench")
	# An import loads this plugin too.
	if Runner.arguments("suite").is_empty() and benchmarks.is_empty():
		return
	# The editor restores its layout and scenes after its first scan, which would upset a test.
	var files := EditorInterface.get_resource_filesystem()
	await files.sources_changed
	for frame in 5:
		await get_tree().process_frame
	add_child(load("res://tests/bench/" + benchmarks[0]).new() if benchmarks else Runner.new())
