@tool
extends RefCounted
## Reads and sets the editor's own selection of nodes.


## The selected nodes as a set, for fast lookups.
static func as_set() -> Dictionary[Node, bool]:
	var selected: Dictionary[Node, bool] = {}
	for node in EditorInterface.get_selection().get_selected_nodes():
		selected[node] = true
	return selected


## Replaces the selection with those of `nodes` that are still in the scene.
static func select(nodes: Array) -> void:
	var selection := EditorInterface.get_selection()
	if selection.get_selected_nodes() == nodes:
		return
	selection.clear()
	for node: Node in ([] + nodes).filter(is_instance_valid):
		if node.is_inside_tree():
			selection.add_node(node)


## Runs `work` with nothing selected, returns its result, and selects `nodes` at the end of the
## frame. Otherwise the editor rebuilds its inspector for each reparented node: a minute for a
## thousand.
static func run_deselected(work: Callable, nodes: Array[Node]) -> Variant:
	select([])
	EditorInterface.inspect_object(null)
	var result: Variant = work.call()
	select.call_deferred(nodes)
	return result
