// The ids that one node is linked to, up to 20 for each kind of link.
MATCH (node:Emg {key: $scope + $kind + '/' + $id})
MATCH (node)-[link]-(other:Emg) WHERE other.id IS NOT NULL
WITH CASE WHEN startNode(link) = node THEN type(link) + ' ->' ELSE '<- ' + type(link) END AS link, other.id AS id
ORDER BY id
RETURN link, collect(DISTINCT id)[..20] AS ids ORDER BY link
