extends SceneTree
## For `cargo xtask record-api`: prints the API, and freezes the facts of saved files that are new.

const Api := preload("api.gd")
const SavedFile := preload("saved_file.gd")


func _initialize() -> void:
	var current := Api.current()
	for line: String in Api.broken(Api.promised(), current):
		push_error("Removed or changed: " + line)
	for line in current:
		print("api: ", line)
	await process_frame
	for file: SavedFile in SavedFile.all():
		if not FileAccess.file_exists(file.frozen_path()):
			(await file.read(root)).save(file.frozen_path())
			print("frozen: ", file.frozen_path().trim_prefix("res://"))
	quit()
