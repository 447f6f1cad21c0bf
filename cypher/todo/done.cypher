// Take finished work off the queue, unless it was queued again in the meantime.
UNWIND $items AS item
MATCH (todo:Emg {key: $scope + 'todo/' + $stage + '/' + item.id})
WHERE todo.queued = item.queued
DELETE todo
