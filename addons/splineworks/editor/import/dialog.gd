@tool
extends ConfirmationDialog
## Asks which map file to import and how, and puts its network into the scene as one undo step.

const Progress := preload("../manager/progress.gd")
const SceneSelection := preload("../scene_selection.gd")
const Step := preload("../history/step.gd")

const FILTER := "*.osm, *.gz, *.pbf, *.geojson, *.json, *.gpx ; Maps"
## The importer's on/off options, with their defaults.
const FLAGS: Dictionary[String, bool] = {
	roads = true, railways = true, paths = false, collision = true
}
## In pixels, before the editor's scale.
const MIN_WIDTH := 460.0
## Up to this fraction of an import, most of the work is on another thread.
const READING_FRACTION := 0.5

var progress: Progress
var path := LineEdit.new()
var origin := LineEdit.new()
var flags: Dictionary[String, CheckBox] = {}
var driving_side := OptionButton.new()
var terrain := OptionButton.new()
var rules := EditorResourcePicker.new()

var _grid := GridContainer.new()
var _files := EditorFileDialog.new()


func _init() -> void:
	title = "Import a Map"
	ok_button_text = "Import"
	_grid.columns = 2
	_grid.custom_minimum_size.x = MIN_WIDTH * EditorInterface.get_editor_scale()
	add_child(_grid)
	_add_file_row()
	for option in FLAGS:
		flags[option] = CheckBox.new()
		flags[option].text = "On"
		flags[option].button_pressed = FLAGS[option]
		_add_row(option.capitalize(), flags[option])
	for side: String in ["As the map says", "Right", "Left"]:
		driving_side.add_item(side)
	_add_row("Driving Side", driving_side)
	_add_row("Heights", terrain)
	origin.placeholder_text = "Latitude, longitude. Empty is the map's middle."
	_add_row("Origin", origin)
	rules.base_type = "SplineMapRules"
	rules.tooltip_text = "Empty uses presets/maps/rules.tres."
	_add_row("Rules", rules)
	confirmed.connect(import)


func open() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root == null:
		progress.report(title, "Open or make a scene first.")
		return
	terrain.clear()
	terrain.add_item("From the file")
	for node: Node in [root] + root.find_children("*"):
		if SplineTerrain._is_terrain(node) or node.has_method(&"get_height"):
			terrain.add_item(node.name)
			terrain.set_item_metadata(-1, root.get_path_to(node))
	popup_centered()


func import() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or not progress.begin("Importing"):
		return
	var file := path.text.strip_edges()
	var job := SplineImporter._begin(file, _options(root))
	var fraction := 0.0
	while fraction < 1.0 and await progress.step(file.get_file(), fraction):
		fraction = job._advance()
		# Sleeping leaves the processor to the reading thread.
		if fraction < READING_FRACTION:
			OS.delay_msec(1)
	progress.end()
	var outcome: Variant = job._take()
	if outcome is String:
		progress.report("Cannot Import " + file.get_file(), "%s: %s" % [file.get_file(), outcome])
	elif outcome is SplineNetwork:
		var network: SplineNetwork = outcome
		if is_instance_valid(root) and root == EditorInterface.get_edited_scene_root():
			_add(network, root)
			var omissions: PackedStringArray = network.get_meta(
				&"import_warnings", PackedStringArray()
			)
			if not omissions.is_empty():
				progress.report("Imported " + file.get_file(), "\n".join(omissions))
		else:
			network.free()


func _options(root: Node) -> Dictionary:
	var options := {rules = rules.edited_resource}
	for option in flags:
		options[option] = flags[option].button_pressed
	if driving_side.selected > 0:
		options.left_hand_traffic = driving_side.text == "Left"
	if terrain.selected > 0:
		var place: NodePath = terrain.get_selected_metadata()
		options.terrain = root.get_node_or_null(place)
	if not origin.text.strip_edges().is_empty():
		options.origin = _parse_numbers(origin.text)
	return options


## Parses numbers separated by commas or spaces. Empty if any word is not a number.
static func _parse_numbers(text: String) -> PackedFloat64Array:
	var spaced := text.replace(",", " ").strip_edges()
	for word in spaced.split(" ", false):
		if not word.is_valid_float():
			return []
	return spaced.split_floats(" ", false)


static func _add(network: SplineNetwork, root: Node) -> void:
	var step := Step.new()
	step.watch_children(root)
	root.add_child(network, true)
	network.owner = root
	for child in network.get_children():
		child.owner = root
	network.set_display_folded(true)
	SceneSelection.select([network])
	step.commit("Import Map")


func _add_file_row() -> void:
	var row := HBoxContainer.new()
	var browse := Button.new()
	browse.text = "Browse"
	browse.pressed.connect(_files.popup_file_dialog)
	path.placeholder_text = "OpenStreetMap, GeoJSON or GPX"
	path.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	row.add_child(path)
	row.add_child(browse)
	_add_row("File", row)
	_files.access = EditorFileDialog.ACCESS_FILESYSTEM
	_files.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	_files.filters = [FILTER]
	_files.file_selected.connect(path.set_text)
	add_child(_files)


func _add_row(text: String, control: Control) -> void:
	var label := Label.new()
	label.text = text
	control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_grid.add_child(label)
	_grid.add_child(control)
