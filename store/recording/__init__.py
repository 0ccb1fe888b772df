"""Recording a run. The public names are exported by `slowtui.store`."""
