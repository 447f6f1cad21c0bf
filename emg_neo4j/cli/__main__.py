from emg_neo4j.cli import main

main()
