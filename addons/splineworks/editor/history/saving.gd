@tool
extends RefCounted
## Checks that the scene can save all of an undo step, so that nothing is lost on reopening.

const EditedScene := preload("../edited_scene.gd")
const Snapshot := preload("snapshot.gd")


## Why the scene could not save the change. Empty if it can. The snapshots hold only what differs.
static func why_cannot_save(before: Snapshot, after: Snapshot) -> String:
	for parent: Node in before.children:
		if parent.is_inside_tree():
			var problem := _why_cannot_save_children(parent, before)
			if not problem.is_empty():
				return problem
	for node: Node in before.identities:
		if node.is_inside_tree() and node.name != before.identities[node].name:
			var source := _source_of(node, node.get_parent(), before)
			if not source.is_empty():
				return EditedScene.INHERITED % [before.identities[node].name, source.get_file()]
	for object: Object in before.values:
		# A follower works out its own transform from its spline, so that need not be saved.
		var is_gone: bool = object is Node and not (object as Node).is_inside_tree()
		if object in after.values and not is_gone and object is not SplineFollower:
			var problem := EditedScene.why_cannot_change(object)
			if not problem.is_empty():
				return problem
	return ""


static func _why_cannot_save_children(parent: Node, before: Snapshot) -> String:
	var problem := EditedScene.why_cannot_change(parent)
	if not problem.is_empty():
		return problem
	var is_only_added_to := (
		parent.get_children().slice(0, before.children[parent].size()) == before.children[parent]
	)
	if is_only_added_to:
		return ""
	var last_index := -1
	# Children from another scene must stay under this parent, in the same order.
	for child: Node in before.children[parent]:
		var source := _source_of(child, parent, before)
		if source.is_empty():
			continue
		if child.get_parent() != parent or child.get_index() < last_index:
			return EditedScene.INHERITED % [_old_identity(child, before).name, source.get_file()]
		last_index = child.get_index()
	if last_index >= 0 and not _saves_child_order(parent):
		for child: Node in parent.get_children().slice(0, last_index):
			if child.owner == EditedScene.root():
				return EditedScene.INHERITED % [parent.name, parent.scene_file_path.get_file()]
	return ""


## Whether children added to a node are saved with their order among the others. Those added to an
## instance's root always load last.
static func _saves_child_order(parent: Node) -> bool:
	return parent == EditedScene.root() or parent.scene_file_path.is_empty()


static func _source_of(child: Node, parent: Node, before: Snapshot) -> String:
	var identity := _old_identity(child, before)
	return EditedScene.source_of(parent, identity.name, identity.owner)


static func _old_identity(node: Node, before: Snapshot) -> Snapshot.Identity:
	return before.identities.get(node, Snapshot.Identity.new(node))
