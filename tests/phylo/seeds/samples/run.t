#NEXUS
[ID: 1]
begin trees;
translate 1 a, 2 b, 3 c, 4 d, 5 e;
tree x = [&U] ((1:0.1,2:0.2):0.1,3:1,(4:1,5:2):0.5);
tree y = [&U] ((1:0.1,3:0.2):0.1,2:1,(4:1,5:2):0.5);
end;
