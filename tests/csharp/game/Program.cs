using System;
using Picket;

static class Program
{
    static int Main()
    {
        using (AssetSet assets = AssetSet.Load("stock:guard"))
        using (var world = new World())
        {
            world.SetAssets(assets);
            Agent guard = world.CreateAgent("guard", new Vec3(0, 0, 0), facing: 0);
            Agent thief = world.CreateAgent(position: new Vec3(0, 0, -6));
            guard.AwarenessChanged += change => Console.WriteLine($"{change.Time:0.00} s: {change.To} awareness");
            world.Logged += line => Console.WriteLine(line.Text);

            while (world.Time < 3) world.Step(1.0 / 60);
            return (guard.Position - thief.Position).Length < 3 ? 0 : 1;
        }
    }
}
