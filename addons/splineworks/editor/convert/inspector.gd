@tool
extends EditorInspectorPlugin
## Offers the conversions on a Path3D and on a CSGPolygon3D in path mode.

const Actions := preload("actions.gd")
const FromCsg := preload("from_csg.gd")
const Widgets := preload("../widgets.gd")


func _can_handle(object: Object) -> bool:
	return object is Path3D or object is CSGPolygon3D


func _parse_begin(object: Object) -> void:
	if object is Path3D:
		var pipe := Widgets.button("Make Pipe", "Add", "Add a PipeSpline that follows this path.")
		var mesh := Widgets.button("Make Mesh", "Add", "Add a MeshSpline that follows this path.")
		# Deferred, because the new selection frees the button.
		pipe.pressed.connect(_follow.bind(object, true), CONNECT_DEFERRED)
		mesh.pressed.connect(_follow.bind(object, false), CONNECT_DEFERRED)
		add_custom_control(Widgets.row([pipe, mesh]))
	elif (object as CSGPolygon3D).mode == CSGPolygon3D.MODE_PATH:
		var tooltip := "Add a matching spline beside this node, and switch this one off."
		var button := Widgets.button("Convert to MeshSpline", "MeshInstance3D", tooltip)
		button.pressed.connect(_convert.bind(object), CONNECT_DEFERRED)
		add_custom_control(button)


func _follow(path: Path3D, as_pipe: bool) -> void:
	if as_pipe:
		Actions.path_to_pipe(path)
	else:
		Actions.path_to_mesh_spline(path)


func _convert(csg: CSGPolygon3D) -> void:
	var spline := Actions.convert_csg(csg)
	if spline == null:
		Widgets.warn(FromCsg.why_cannot_convert(csg))
	else:
		Widgets.warn(FromCsg.conversion_warning(csg))
