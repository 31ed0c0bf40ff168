from umlatlas.cli import main

main()
