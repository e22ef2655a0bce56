from agrupa.cli import main

main()
