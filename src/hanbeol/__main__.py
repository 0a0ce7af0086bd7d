from hanbeol.cli import main

main()
