@tool
extends VBoxContainer
## A picture of one of a kit's pieces with an arrow at each port, and what kind it is.

signal removed

const Copies := preload("../style/copies.gd")
const Stage := preload("../palette/stage.gd")
const Widgets := preload("../widgets.gd")

## In pixels, before the editor's scale.
const SIZE := Vector2(84, 68)
const PORT_COLOR := Color(1.0, 0.6, 0.1)

var caption := Widgets.note()


## `measured` is the model's entry in `PipeKit.get_pieces()`.
func _init(model: Resource = null, measured: Dictionary = {}) -> void:
	if measured.is_empty():
		return
	var stage := Stage.new(SIZE)
	_pose(stage, model, measured)
	var picture := TextureRect.new()
	picture.texture = stage.get_texture()
	picture.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	picture.custom_minimum_size = SIZE * EditorInterface.get_editor_scale()
	picture.add_child(stage)
	var remove := Button.new()
	remove.icon = Widgets.icon("Close")
	remove.flat = true
	remove.tooltip_text = "Take this piece out of the kit."
	remove.pressed.connect(removed.emit)
	remove.grow_horizontal = GROW_DIRECTION_BEGIN
	remove.set_anchors_preset(PRESET_TOP_RIGHT)
	picture.add_child(remove)
	add_child(picture)
	caption.text = str(measured.kind).capitalize()
	if measured.kind == "elbow":
		caption.text += " %d°" % roundi(rad_to_deg(measured.angle))
	caption.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	if measured.warning:
		var color := EditorInterface.get_editor_theme().get_color(&"warning_color", &"Editor")
		caption.add_theme_color_override(&"font_color", color)
	add_child(caption)
	var detail: String = measured.warning if measured.warning else "Radius %.3f" % measured.radius
	tooltip_text = "%s\n%s" % [Copies.title(model), detail]


static func _pose(stage: Stage, model: Resource, measured: Dictionary) -> void:
	var bounds := AABB()
	var source := (model as SplineTemplate).source if model is SplineTemplate else model
	if source is Mesh:
		bounds = _show(stage, source, Transform3D.IDENTITY).get_aabb()
	elif source is PackedScene and (source as PackedScene).can_instantiate():
		# Only its meshes are shown, so that none of its scripts or splines enters the tree.
		var scene := (source as PackedScene).instantiate()
		bounds = _show_scene(stage, scene, Transform3D.IDENTITY)
		scene.free()
	for port: Transform3D in measured.ports:
		var arrow := _arrow(measured.radius)
		var place := port.translated_local(Vector3.FORWARD * arrow.height / 2.0)
		_show(stage, arrow, place.rotated_local(Vector3.RIGHT, -PI / 2.0))
		bounds = bounds.expand(port * (Vector3.FORWARD * arrow.height))
	stage.frame(bounds)
	stage.render_target_update_mode = SubViewport.UPDATE_ONCE


## Returns the bounds of what it has added.
static func _show_scene(stage: Stage, node: Node, above: Transform3D) -> AABB:
	var place := above * (node as Node3D).transform if node is Node3D else above
	var bounds := AABB()
	var original := node as MeshInstance3D
	if original != null and original.visible and original.mesh != null:
		var copy := _show(stage, original.mesh, place)
		for surface in original.mesh.get_surface_count():
			copy.set_surface_override_material(surface, original.get_active_material(surface))
		bounds = place * copy.get_aabb()
	for child in node.get_children():
		var own := _show_scene(stage, child, place)
		if own.has_surface():
			bounds = bounds.merge(own) if bounds.has_surface() else own
	return bounds


static func _show(stage: Stage, mesh: Mesh, place: Transform3D) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.transform = place
	stage.add_child(instance)
	return instance


static func _arrow(radius: float) -> CylinderMesh:
	var paint := StandardMaterial3D.new()
	paint.albedo_color = PORT_COLOR
	paint.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	paint.no_depth_test = true
	var cone := CylinderMesh.new()
	cone.top_radius = 0.0
	cone.bottom_radius = 0.45 * radius
	cone.height = 1.2 * radius
	cone.material = paint
	return cone
