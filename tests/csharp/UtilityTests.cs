using System;
using System.Linq;
using Picket;
using static Check;

static class UtilityTests
{
    class Medic : Healer
    {
        [PicketInput] bool IsHPLow() => Health < 0.5f;
    }

    class Faulty
    {
        [PicketInput] public string Mood() => "";
    }

    public static void AttributedMethodsScoreAndAct()
    {
        using (var world = new World())
        using (var assets = new Assets())
        {
            Healer.Define(world, assets);
            Healer healer = new Healer(), mate = new Healer();
            Agent agent = world.CreateAgent("healer", team: "blue").Attach(healer);
            Agent ward = world.CreateAgent(position: new Vec3(2, 0, 0), team: "blue").Attach(mate);
            world.Run(0.5);
            Story("5, 5", new[] { healer.Shots, healer.Covers });
            mate.Health = 0.65f;
            world.Run(1);
            Score running = agent.GetScores().Single(score => score.Flags.HasFlag(ScoreFlags.Running));
            That(running.Action == "heal" && running.Target == ward.Id && Math.Abs(running.Value - 0.5) < 1e-5,
                "it heals, scoring 0.5");
            Equal(0.65f, mate.Health);
            world.Run(0.2);
            Equal(1f, mate.Health);
            Equal(6, healer.Shots);
        }
    }

    public static void PrivateAndInheritedMethodsAreFound()
    {
        using (var world = new World())
        {
            world.RegisterMethods<Medic>();
            world.Define("sensors: {ears: {sense: hearing, handler: react_to_signal}}\n" +
                         "types: {medic: {sensors: [ears], tree: [check: is_hp_low, cover, heal]}}");
            var medic = new Medic { Health = 0.1f };
            world.CreateAgent("medic").Attach(medic);
            world.MakeSound(new SoundDef());
            world.Run(0.3);
            That(medic.Covers == 1 && medic.Alarm == Awareness.High, "each was called");
            world.CreateAgent("medic");
            Throws<InvalidOperationException>(() => world.Step(0.1), "No Medic is attached");
            Throws<ArgumentException>(world.RegisterMethods<Faulty>, "Faulty.Mood");
        }
    }

    // The reference walks along the Bezier piece, whose points give both the input and the score.
    public static void WeightedTangentsBendACurve()
    {
        var random = new Random(1);
        for (int round = 0; round < 20; round++)
            using (var world = new World())
            using (var assets = new AssetSet())
            {
                float leaving = (float)random.NextDouble(), arriving = (float)random.NextDouble(),
                    slope = leaving * 0.2f;
                double input = 0;
                world.RegisterInput("x", context => input);
                world.SetAssets(assets.AddUtility("set", new UtilityDef(new UtilityAction("idle", "wait_forever")
                    .Consider("x", new CurveKey(1, 0.1f, 0, slope, weightOut: leaving),
                        new CurveKey(4, 0.9f, 0, 0, arriving)))));
                Agent agent = world.CreateAgent();
                agent.SetUtility("set");
                for (double t = 0.03; t < 1; t += 0.07)
                {
                    double b = 3 * t * (1 - t) * (1 - t), c = 3 * t * t * (1 - t), d = t * t * t;
                    input = 1 + 3 * (b * leaving + c * (1 - arriving) + d);
                    world.Step(0.1);
                    double expected = 0.1 + b * 3 * leaving * slope + (c + d) * 0.8,
                        found = agent.GetConsiderations(0)[0].Value;
                    That(Math.Abs(found - expected) < 0.001, $"{found} is {expected} at {input}");
                }
            }
    }

    public static void CurvesTakeUnitysSlopesInAnyCulture()
    {
        var culture = System.Globalization.CultureInfo.CurrentCulture;
        var commas = (System.Globalization.CultureInfo)culture.Clone();
        commas.NumberFormat.NumberDecimalSeparator = ",";
        System.Globalization.CultureInfo.CurrentCulture = commas;
        using (var world = new World())
        using (var assets = new Assets())
        {
            world.RegisterInput("quarter", context => 0.25);
            world.SetAssets(assets.AddUtility("set", new UtilityDef(new UtilityAction("idle", "wait_forever")
                .Consider("quarter", new CurveKey(0, 0, 0, 0), new CurveKey(1, 1, 0, 0))
                .Consider("quarter", new CurveKey(0, 0.5f, 0, float.PositiveInfinity), new CurveKey(1, 1, 0, 0)))));
            System.Globalization.CultureInfo.CurrentCulture = culture;
            Agent agent = world.CreateAgent();
            agent.SetUtility("set");
            world.Step(0.1);
            That(agent.GetConsiderations(0).Select(each => each.Value).SequenceEqual(new[] { 0.15625f, 0.5f }),
                "smooth, and held");
        }
    }
}
