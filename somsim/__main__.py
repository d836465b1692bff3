from somsim.cli import main

main()
