@tool
extends RefCounted
## The editor builds its inspector anew for each node that changes parent, which for a thousand
## points would take a minute. An empty inspector costs nothing.


## Runs `work`, and returns what it does. `selection` is selected once the editor has caught up.
static func uninspected(work: Callable, selection: Array[Node]) -> Variant:
	select([])
	EditorInterface.inspect_object(null)
	var result: Variant = work.call()
	select.call_deferred(selection)
	return result


## Those of the nodes that are still in the scene.
static func select(nodes: Array) -> void:
	EditorInterface.get_selection().clear()
	for node: Node in ([] + nodes).filter(is_instance_valid):
		if node.is_inside_tree():
			EditorInterface.get_selection().add_node(node)
