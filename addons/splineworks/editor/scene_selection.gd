@tool
extends RefCounted
## The editor's own selection of nodes.


## For asking about many nodes.
static func as_set() -> Dictionary[Node, bool]:
	var selected: Dictionary[Node, bool] = {}
	for node in EditorInterface.get_selection().get_selected_nodes():
		selected[node] = true
	return selected


## Those of the nodes that are still in the scene.
static func select(nodes: Array) -> void:
	var selection := EditorInterface.get_selection()
	if selection.get_selected_nodes() == nodes:
		return
	selection.clear()
	for node: Node in ([] + nodes).filter(is_instance_valid):
		if node.is_inside_tree():
			selection.add_node(node)


## Runs `work`, and returns what it does. `nodes` are selected once the editor has caught up.
## It would build its inspector anew for each node that changes parent: a minute for a thousand.
static func empty_during(work: Callable, nodes: Array[Node]) -> Variant:
	select([])
	EditorInterface.inspect_object(null)
	var result: Variant = work.call()
	select.call_deferred(nodes)
	return result
